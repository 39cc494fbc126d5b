"""Features as DataFrames, which is how a notebook gets them and hands them back."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from voxtraits.corpus.table_files import Header, Renames
from voxtraits.errors import InputError
from voxtraits.features.imported import by_recording, check_values, split_frame
from voxtraits.features.leaks import unfit_rows
from voxtraits.features.recipe import source_of
from voxtraits.features.table import Features, by_clip
from voxtraits.names import parts_of

if TYPE_CHECKING:
    from voxtraits.corpus.corpus import Corpus

# The key in a frame's `attrs` under which `extract` leaves the feature set's name.
NAME = "feature_set"
COPY_COLUMNS = ["source", "augmentation", "copy"]


def to_frame(name: str, features: Features) -> pd.DataFrame:
    """Any copies follow the clips, with a `copy` above 0."""
    frame = features.frame()
    if features.copies:
        tables = [frame.assign(source=frame.index, augmentation="", copy=0)]
        for method, copies in features.copies.items():
            keys = pd.DataFrame(copies.copy_keys()).assign(augmentation=method)
            keys["clip"] += f"@{method}"
            tables.append(keys.join(copies.frame().reset_index(drop=True)).set_index("clip"))
        frame = pd.concat(tables)[[*COPY_COLUMNS, *features.names]]
    frame.attrs[NAME] = name
    return frame


@dataclass
class GivenTable:
    """A user's frame, matched to a corpus. `values` is by clip or, like a file, by recording."""

    values: pd.DataFrame
    is_by_clip: bool
    copies: dict[str, Features]
    blocks: list[int]
    sources: list[str]
    is_extracted: bool = False

    @classmethod
    def read(cls, corpus: "Corpus", name: str, frame: pd.DataFrame) -> "GivenTable":
        label, dataset = Path(f"the feature table '{name}'"), corpus.dataset
        is_extracted, origin = NAME in frame.attrs, frame.attrs.get(NAME, name)
        frame, copied = _split_copies(_with_key(frame, label, dataset.columns))
        keys, values = split_frame(frame, label, dataset.columns)
        if values.columns.has_duplicates:
            twice = values.columns[values.columns.duplicated()][0]
            raise InputError(f"{label} has two columns '{twice}'. Rename one.")
        fused = fused_parts(corpus, list(values))
        values = values[[column for part in fused.values() for column in part]] if fused else values
        blocks = [len(columns) for columns in fused.values()]
        origin = name if name in dataset.word_tables else origin
        sources = [source_in(corpus, part) for part in fused or parts_of([origin])[:1]]
        copies = {
            method: Features(
                pd.Index(rows["source"].astype(str)),
                list(values),
                rows.rename(columns=str)[list(values)].to_numpy(np.float32),
            )
            for method, rows in copied.items()
        }
        recordings, ids = corpus.listing.recordings, pd.Index(keys.optional("clip"))
        cut_or_joined = set(corpus.inventory.parts["clip"]) - {r.id for r in recordings}
        if "clip" not in keys or not (is_extracted or cut_or_joined.intersection(ids)):
            values = by_recording(keys, values, recordings, dataset.traits)
            return cls(values, False, copies, blocks, sources)
        check_values(label, values, dataset.traits)
        if ids.has_duplicates:
            raise InputError(f"{label} has two rows for '{ids[ids.duplicated()][0]}'. Keep one.")
        return cls(
            values.loc[keys.lines].set_axis(ids), True, copies, blocks, sources, is_extracted
        )

    def unfit(self, corpus: "Corpus", name: str) -> dict[str, str]:
        """The recordings that it rules out, each with the reason."""
        if not self.is_by_clip:
            return corpus.unfit_rows(name, self.values)
        parts, keep = corpus.inventory.parts, corpus.dataset.equal_rows == "keep"
        speakers = dict(zip(parts["clip"], parts["speaker"], strict=True))
        known = self.values[self.values.index.isin(speakers)].astype(np.float32)
        reasons = unfit_rows(name, known, speakers, keep_equal=keep or self.is_extracted)
        pairs = zip(parts["recording"], parts["clip"], strict=True)
        return {recording: reasons[clip] for recording, clip in pairs if clip in reasons}

    def features(self, parts: pd.DataFrame) -> Features:
        if self.is_by_clip:
            x = self.values.to_numpy(np.float32)
            found = Features(self.values.index, list(self.values), x).among(parts["clip"].unique())
        else:
            found = by_clip(self.values, parts)
        copies = {method: own.among(found.clips) for method, own in self.copies.items()}
        if not all(len(own.clips) for own in copies.values()):
            raise InputError("No copy's `source` is a clip of the corpus. Give the clips' ids.")
        return replace(found, blocks=self.blocks, copies=copies, sources=self.sources)


def fused_parts(corpus: "Corpus", columns: list[str]) -> dict[str, list[str]]:
    """The columns by set, where all are named ``set:feature`` as in a fusion. Otherwise nothing."""
    parts: dict[str, list[str]] = {}
    for column in columns:
        parts.setdefault(column.partition(":")[0] if ":" in column else "", []).append(column)
    known = {*corpus.dataset.feature_tables, *corpus.recipes}
    if len(parts) > 1 and all(part in known or corpus.study.is_feature_set(part) for part in parts):
        return parts
    return {}


def _with_key(frame: pd.DataFrame, label: Path, renames: Renames) -> pd.DataFrame:
    """Without a column that names the clips, an index of text without a name does."""
    if frame.columns.nlevels > 1:
        raise InputError(f"{label} has several levels of column names. Give each column one name.")
    header = Header.of(0, [str(name) for name in [*frame.columns, *frame.index.names]], renames)
    has_text_index = list(frame.index.names) == [None] and not is_numeric_dtype(frame.index)
    if header.has_any(["clip", "file"]) or (header.has_any(["speaker"]) and not has_text_index):
        return frame
    if not has_text_index:
        raise InputError(
            f"{label} does not say which clip each row is. Give it a column or an index that is "
            "named 'clip' or 'file'. Rows are never matched by position."
        )
    return frame.rename_axis("clip")


def _split_copies(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The clips' own rows, and the copies' rows by augmentation."""
    if not {"source", "copy"} <= set(frame):
        return frame, {}
    is_copy = frame["copy"] > 0
    copies = frame[is_copy].sort_values("copy", kind="stable")
    methods = copies.get("augmentation", pd.Series("copies", copies.index))
    own = frame[~is_copy].drop(columns=COPY_COLUMNS, errors="ignore")
    return own, {str(method): rows for method, rows in copies.groupby(methods.to_numpy())}


def source_in(corpus: "Corpus", part: str) -> str:
    """What one of the corpus's single sets is made from."""
    if part in corpus.recipes:
        return corpus.recipes[part].declared.source
    return source_of(corpus.study, corpus.dataset, part)
