"""The features that `evaluate` is given, in any of the forms that it takes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from voxtraits.config.checks import check_own_name
from voxtraits.corpus.corpus import Corpus
from voxtraits.errors import InputError, Problems
from voxtraits.features.frames import NAME, GivenTable, fused_parts
from voxtraits.features.leaks import check_no_trait
from voxtraits.features.sets import extract, named_features
from voxtraits.features.table import Features, fuse
from voxtraits.names import FeatureName, parts_of

# In a dict, a list of frames is fused.
Given: TypeAlias = pd.DataFrame | str | Sequence[pd.DataFrame | str] | Mapping[str, Any] | None


def gather_features(corpus: Corpus, given: Given, cores: int) -> tuple[Corpus, dict[str, Features]]:
    """The corpus without the clips that a table or the transcripts rule out, and each set."""
    sets = _by_name(corpus, given)
    tables = {name: _tables(corpus, name, value) for name, value in sets.items()}
    unfit: dict[str, str] = {}
    for own in tables.values():
        for part, table in own.items():
            unfit |= table.unfit(corpus, part)
    for part in parts_of(value for value in sets.values() if isinstance(value, str)):
        if part in corpus.dataset.feature_tables:
            unfit |= corpus.unfit_rows(part, corpus.feature_table(part))
        elif corpus.study.is_text_set(part):
            unfit |= corpus.given_transcripts.lacking
    corpus = corpus.without(unfit)
    features = {}
    for name, value in sets.items():
        if tables[name]:
            parts = corpus.inventory.parts
            features[name] = fuse({k: table.features(parts) for k, table in tables[name].items()})
        else:
            features[name] = named_features(corpus, value, cores)
        labelled, items = corpus.labelled, corpus.annotations.items
        if tables[name] or not corpus.dataset.feature_tables.keys().isdisjoint(parts_of([value])):
            check_no_trait(name, features[name].frame(), labelled.clips, labelled.scores, items)
    return corpus, features


def _by_name(corpus: Corpus, given: Given) -> dict[str, Any]:
    if given is None:
        dataset, has_audio = corpus.dataset, corpus.listing.has_audio
        has_any = has_audio or corpus.has_transcripts or dataset.feature_tables
        given = corpus.study.features_of(dataset, has_audio=has_audio) if has_any else []
    if isinstance(given, Mapping):
        sets = dict(given)
    else:
        listed = given if isinstance(given, list | tuple) else [given]
        sets = {_name(corpus, value): value for value in listed}
        if len(sets) < len(listed):
            raise InputError("Name the feature tables, as in features={'mine': a, 'theirs': b}.")
    if not sets:
        raise InputError("There are no features to evaluate. Give a DataFrame indexed by clip.")
    parts = parts_of(map(str, sets))
    Problems(problem for part in parts for problem in check_own_name(part)).raise_any()
    return sets


def _name(corpus: Corpus, value: Any) -> str:
    if not isinstance(value, pd.DataFrame):
        return value if isinstance(value, str) else "features"
    columns = [str(column) for column in value if column != "clip"]
    return value.attrs.get(NAME) or "+".join(fused_parts(corpus, columns)) or "features"


def _tables(corpus: Corpus, name: str, value: Any) -> dict[str, GivenTable]:
    """The tables that a set is made of, by part. None where it is named, and so is extracted."""
    if isinstance(value, str):
        return {}
    frames = list(value) if isinstance(value, list | tuple) else [value]
    frames = [extract(corpus, frame) if isinstance(frame, str) else frame for frame in frames]
    if not frames or not all(isinstance(frame, pd.DataFrame) for frame in frames):
        raise InputError(
            f"The features '{name}' must be a DataFrame with the clips' ids, as in "
            "pd.DataFrame(x, index=corpus.clips['clip'])."
        )
    parts = FeatureName.parse(name).parts
    if len(parts) != len(frames):
        parts = [name] if len(frames) == 1 else [f"{name}_{n + 1}" for n in range(len(frames))]
    return {p: GivenTable.read(corpus, p, frame) for p, frame in zip(parts, frames, strict=True)}
