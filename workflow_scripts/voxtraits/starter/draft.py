"""The config that `init` writes. What the data leaves open is a choice that stops any run."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from voxtraits.config.keys import KEYS
from voxtraits.config.loading import CHOOSE
from voxtraits.config.text import COLUMN
from voxtraits.corpus.conversations import has_two_sides, sample_labels, turn_patterns
from voxtraits.corpus.formats import TABLE_SUFFIXES
from voxtraits.corpus.paths import find_audio, readable
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.table_files import read_table
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError
from voxtraits.names import BIG_FIVE, DEFAULT_COVARIATES, slug
from voxtraits.starter.layouts import (
    MIN_NAMES,
    file_columns,
    id_columns,
    lists_recordings,
    named_like,
    patterns,
)
from voxtraits.starter.traits import (
    STABILITY,
    big_five_columns,
    is_stability,
    other_scores,
    questionnaires,
    unnumbered_items,
)
from voxtraits.starter.transcripts import text_files, transcript_pattern

HEAD = "# A voxtraits study, drafted from the data. Paths are relative to this file.\n"
ENDING = """\
    labels: median  # or none, tertiles, threshold, rater_majority, binary, classes
    # covariates: [gender, age]  # default: gender, sex and status, where present
    # For raw, short utterances, remove the # from the next line.
    # preprocess: {max_rms: 0.35, denoise: true, normalize: true, trim: true, concatenate: [10, 15]}

# features: [egemaps, whisper, egemaps+whisper]  # also compare, is12, prosody, timing, words
# models: [ridge, svm]  # also forest, knn, logistic
# evaluation: {folds: 5, seed: 0}
"""
# More columns of numbers than this are no list of traits.
MAX_TRAITS = 10


def starter_config(folder: Path, config_folder: Path) -> str:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one with your recordings and scores.")
    draft = Draft(folder, config_folder)
    keys = draft.keys
    lines = "".join(f"    {key}: {_quote(value)}\n" for key, value in keys.items() if value)
    if draft.transcripts:
        lines += "    # To use the words too, remove the # from the next line.\n"
        lines += f"    # transcripts: {_quote(draft.transcripts)}\n"
    ending = ENDING.partition("\n")[2] if keys.get("reader") == "spc" else ENDING
    return f"{HEAD}\ndatasets:\n  study:\n{lines}{ending}"


class Draft:
    """`keys` are the dataset's. `transcripts` lie beside the audio, and are only suggested."""

    def __init__(self, folder: Path, config_folder: Path) -> None:
        self.folder, self.config_folder = folder, config_folder
        self.keys: dict[str, Any] = {}
        self._columns: dict[str, list[str]] = {}
        self.transcripts = ""
        if (folder / "Metadata" / "Metadata.csv").exists() and (folder / "Audio_clips").exists():
            self.keys = {"reader": "spc", "path": self._path(folder)}
            return
        tables, files = _tables(folder), list(map(readable, find_audio(folder)))
        if kaldi := [*folder.glob("wav.scp"), *folder.glob("*/wav.scp")]:
            self.keys = {"reader": "kaldi", "path": _choice([self._path(f.parent) for f in kaldi])}
            self._add_scores(tables, {})
        elif files:
            self._with_audio([t for t in tables if t.path.suffix.lower() != ".rttm"], files)
        elif tables:
            self._without_audio(tables)
        else:
            raise InputError(f"{folder} holds no audio, no video and no table.")
        # A mapped column loses its own name, unless that is mapped too.
        mapped = {
            slug(title)
            for ours, own in self._columns.items()
            for title in own
            if slug(title) != ours
        }
        self.keys["columns"] = {
            ours: theirs[0] if len(theirs) == 1 else theirs
            for ours, theirs in self._columns.items()
            if list(map(slug, theirs)) != [ours] or ours in mapped
        }

    def _with_audio(self, tables: list[Table], files: list[str]) -> None:
        by_file = [table for table in tables if file_columns(table, files)]
        listings = [table for table in by_file if lists_recordings(table, files)]
        if listings:
            listing = min(listings, key=lambda table: bool(named_like(table, "rater")))
            self.keys["recordings"] = self._path(listing.path)
            self._add_folder(listing, files)
            self._map("speaker", listing, named_like(listing, "speaker"))
            self._map("file", listing, file_columns(listing, files))
            ids = {cell.casefold() for cell in listing.columns[named_like(listing, "speaker")[0]]}
        else:
            listing, ids = None, self._add_pattern(tables, files)
        if not (listing and "start" in listing):
            self._add_participant(listing, files, ids)
        stems = {PurePosixPath(file).stem for file in files}
        self.transcripts = self._transcripts({"stem": stems, "speaker": ids})
        keys = {}
        for table in tables:
            if speakers := list(id_columns(table, ids)):
                keys[table.path] = ("speaker", speakers)
            is_rated = named_like(table, "rater") or named_like(table, "speaker") != speakers
            if table in by_file and (table in listings or not speakers or is_rated):
                keys[table.path] = ("file", file_columns(table, files))
        self._add_scores(tables, keys, listing)

    def _add_participant(self, listing: Table | None, files: list[str], ids: set[str]) -> None:
        """Where the recordings are conversations. `ids` are the speakers'."""
        root = listing.path.parent if listing else self.folder
        root = self.config_folder / self.keys["path"] if "path" in self.keys else root
        below = [os.path.relpath(self.folder / file, root) for file in files]
        columns = listing.columns.keys() if listing else set()
        if found := turn_patterns(self.folder, below):
            self.keys["turns"] = _choice([self._path(self.folder / pattern) for pattern in found])
            labels = sample_labels(next(iter(found.values())))
            has_ids = all(ids & set(map(str.casefold, own)) for own in labels)
            if not (has_ids or ("participant" in columns and "speaker" in columns)):
                options = ", ".join(sorted(set.union(*labels))[:MAX_TRAITS])
                self.keys["participant"] = (
                    f"{CHOOSE}the participant's label in the turns: {options}"
                )
        elif "channel" not in columns:
            recordings = [Recording(file, "", path=str(self.folder / file)) for file in files]
            if has_two_sides(recordings):
                self.keys["channel"] = f"{CHOOSE}the participant's channel: 1 (left) or 2 (right)"

    def _add_folder(self, listing: Table, files: list[str]) -> None:
        """Where the table's files are, if not beside it."""
        named = listing.columns[file_columns(listing, files)[0]][0].replace("\\", "/")
        for file in files if not (listing.path.parent / named).exists() else []:
            if f"/{file}".endswith(f"/{named}"):
                self.keys["path"] = self._path(self.folder / file.removesuffix(named))

    def _add_pattern(self, tables: list[Table], files: list[str]) -> set[str]:
        """The one whose speakers a table has. Returns those speakers."""
        found = patterns(files)
        plausible = [own for own in found if len(own.speakers) >= MIN_NAMES] or found[-1:]
        # A table of files has the "speakers" of a pattern that makes one of each file.
        groups = [own for own in plausible if len(own.speakers) < len(files)]
        shown = []
        for own in plausible:
            for table in tables:
                names = id_columns(table, own.speakers)
                if names and (own in groups or not groups or named_like(table, "speaker")):
                    shown.append((max(names.values()), own in groups, own))
        best = max(shown, key=lambda entry: entry[:2])[2] if shown else plausible[0]
        options = [best] if shown else groups or [best]
        self.keys["path"] = self._path(self.folder / best.root)
        self.keys["pattern"] = _choice([own.text for own in options])
        return best.speakers

    def _without_audio(self, tables: list[Table]) -> None:
        """The table with the most columns of numbers, and no traits, holds the features."""
        plain = [
            table for table in tables if not (big_five_columns(table) or questionnaires(table))
        ]
        features = max(plain, key=lambda table: len(other_scores(table, ())), default=None)
        others = [table for table in tables if table is not features]
        if not (features and others and other_scores(features, ())):
            self._text_alone(tables)
            return
        values = {name: set(cells) for name, cells in features.columns.items()}
        shared = [n for n in values if any(id_columns(table, values[n]) for table in others)]
        key = max([*named_like(features, "clip"), *shared] or values, key=lambda n: len(values[n]))
        keys = {
            t.path: ("clip", found) for t in others if (found := list(id_columns(t, values[key])))
        }
        by_clip = [*(table for table in others if table.path in keys), features]
        listing = max(by_clip, key=lambda table: bool(named_like(table, "speaker")))
        clips = keys.get(listing.path, ("clip", [key]))[1]
        self.keys["recordings"] = self._path(listing.path)
        self.keys["feature_tables"] = {"own": self._path(features.path)}
        self._map("clip", features, [key])
        self._map("clip", listing, clips)
        self._map("speaker", listing, named_like(listing, "speaker") or clips)
        speakers = {cell for n in named_like(listing, "speaker") for cell in listing.columns[n]}
        for table in others:
            if table.path not in keys and (found := list(id_columns(table, speakers))):
                keys[table.path] = ("speaker", found)
        names = {"clip": set(listing.columns[clips[0]]), "speaker": speakers}
        self.keys["transcripts"] = self._transcripts(names)
        self._add_scores(others, keys, listing)

    def _text_alone(self, tables: list[Table]) -> None:
        """A table has the texts, or the names of their files."""
        stems = {file.stem for file in text_files(self.folder)}
        listing = next((table for table in tables if COLUMN in table), None)
        listing = listing or next((table for table in tables if id_columns(table, stems)), None)
        if listing is None:
            raise InputError(
                f"{self.folder} holds no audio or video. Without it, a study needs a table of "
                "scores, and transcripts or a table of features."
            )
        named = [] if COLUMN in listing else list(id_columns(listing, stems))
        speakers = named_like(listing, "speaker") or named
        self.keys["recordings"] = self._path(listing.path)
        self._map("speaker", listing, speakers)
        if named:
            field = "speaker" if named[0] in speakers else "clip"
            self._map(field, listing, named[:1])
            self.keys["transcripts"] = self._transcripts({field: set(listing.columns[named[0]])})
        ids = {cell for name in speakers for cell in listing.columns[name]}
        keys = {t.path: ("speaker", found) for t in tables if (found := list(id_columns(t, ids)))}
        self._add_scores(tables, keys, listing)

    def _transcripts(self, names: dict[str, set[str]]) -> str:
        pattern = transcript_pattern(self.folder, names)
        return pattern and self._path(self.folder / pattern)

    def _add_scores(
        self,
        tables: list[Table],
        keys: dict[Path, tuple[str, list[str]]],
        listing: Table | None = None,
    ) -> None:
        """`keys` has, for the tables that fit the recordings, our key and the columns that fit."""

        def evidence(table: Table) -> tuple[bool, ...]:
            has_items = bool(questionnaires(table) or unnumbered_items(table))
            has_numbers = bool(other_scores(table, keys.get(table.path, ("", []))[1]))
            return table.path in keys, bool(big_five_columns(table)), has_items, has_numbers

        ranked = [(evidence(table), table) for table in tables]
        best = max((rank for rank, _ in ranked if any(rank[1:])), default=None)
        scored = [table for rank, table in ranked if rank == best]
        if not scored:
            self.keys["scores"] = f"{CHOOSE}a table with a speaker column and the traits"
            return
        table = scored[0]
        ours, theirs = keys.get(table.path, ("speaker", named_like(table, "speaker")))
        self._map(ours, table, theirs)
        listeners = named_like(table, "speaker") if ours == "file" and not listing else []
        if raters := named_like(table, "rater") or [n for n in listeners if n not in theirs]:
            self._map("rater", table, raters)
        waves = [own for own in tables if _is_other_wave(own, table, theirs)]
        if any(own not in waves for own in scored[1:]):
            self.keys["scores"] = _choice([self._path(own.path) for own in scored])
        else:
            known = (table, listing, *waves)
            extra = [t for t in tables if t.path in keys and t not in known and _describes(t)]
            for own in extra:
                self._map(keys[own.path][0], own, keys[own.path][1])
            paths = [self._path(own.path) for own in [table, *waves, *extra]]
            self.keys["scores"] = paths if paths[1:] else None if table is listing else paths[0]
        self._add_traits(table, theirs)

    def _add_traits(self, table: Table, keys: list[str]) -> None:
        named, fitting = big_five_columns(table), questionnaires(table)
        if STABILITY in named and "neuroticism" not in named and is_stability(table, named):
            named["neuroticism"], self.keys["reverse"] = named[STABILITY], ["neuroticism"]
        if traits := [trait for trait in BIG_FIVE if trait in named]:
            is_spare = STABILITY in named and "reverse" not in self.keys
            self.keys["traits"] = (
                [*traits, table.title(named[STABILITY][0])] if is_spare else traits
            )
            for trait in traits:
                self._map(trait, table, named[trait])
        elif fitting:
            forms = [{"name": name} | ({"prefix": stem} if stem else {}) for name, stem in fitting]
            shown = [
                form for form, is_shown in zip(forms, fitting.values(), strict=True) if is_shown
            ]
            options = ", ".join(_quote(form).replace('"', "") for form in shown or forms)
            self.keys["questionnaire"] = (
                shown[0]
                if len(shown) == 1
                else f"{CHOOSE}the one that you used: {options}, or your own key"
            )
        elif items := unnumbered_items(table):
            self.keys["questionnaire"] = (
                f"{CHOOSE}a name ({', '.join(KEYS)}) or your own key, for the {len(items)} items "
                f"from '{table.title(items[0])}' on"
            )
        else:
            traits = [table.title(name) for name in other_scores(table, keys)]
            is_list = len(traits) <= MAX_TRAITS
            self.keys["traits"] = (
                traits if is_list else f"{CHOOSE}a list from {', '.join(traits[:30])}"
            )

    def _map(self, ours: str, table: Table, theirs: Sequence[str]) -> None:
        titles = [table.title(name) for name in theirs]
        title = _choice(titles) if titles else f"{CHOOSE}the column of {table.path.name} with it"
        if slug(title) not in map(slug, self._columns.setdefault(ours, [])):
            self._columns[ours].append(title)

    def _path(self, target: Path) -> str:
        return os.path.relpath(target, self.config_folder)


def _choice(options: Sequence[str]) -> str:
    return options[0] if len(options) == 1 else f"{CHOOSE}one of: {', '.join(options)}"


def _quote(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_other_wave(table: Table, first: Table, keys: list[str]) -> bool:
    """The same columns, for other people."""
    if not keys or table.columns.keys() != first.columns.keys():
        return False
    return set(table.columns[keys[0]]).isdisjoint(filter(None, first.columns[keys[0]]))


def _describes(table: Table) -> bool:
    return any(name in table for name in DEFAULT_COVARIATES)


def _tables(folder: Path) -> list[Table]:
    """The readable ones near the top. Text files further down are transcripts."""
    tables = []
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        is_text = path.suffix.lower() == ".txt" and path.parent != folder
        is_hidden = path.name.startswith((".", "~$")) or path.parent.name == "results"
        if path.suffix.lower() in TABLE_SUFFIXES and not (is_hidden or is_text):
            with suppress(InputError):
                tables.append(read_table(path, ()))
    return tables
