"""The words of new recordings: as they are given, or made as the model's training made them."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from voxtraits.audio.store import AudioStore, Batch
from voxtraits.config.text import COLUMN, RECOGNITION, TURNS, RecognizerSettings, language_code
from voxtraits.corpus.paths import Locator, tidy_path
from voxtraits.corpus.reader import KEYS
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.table_files import frame_table, read_table
from voxtraits.corpus.tables import Table
from voxtraits.deploy.bundle import Bundle
from voxtraits.errors import InputError
from voxtraits.text.entries import Entry, entries_of, files
from voxtraits.text.given import Transcripts, read_transcripts
from voxtraits.text.passages import transcript_table
from voxtraits.text.recognition import pinned, recognize

# As under a dataset's `transcripts`, or a table, or texts by file.
Origin: TypeAlias = str | Path | pd.DataFrame | Mapping[str, str]
Origins: TypeAlias = Origin | Sequence[Origin] | None


@dataclass
class Reading:
    given: Transcripts
    recognizer: RecognizerSettings | None
    language: str | None

    @classmethod
    def of(
        cls,
        bundle: Bundle,
        recordings: Sequence[Recording],
        origins: Origins,
        label: str | None,
        language: str | None,
        *,
        are_files: bool,
    ) -> "Reading":
        """What is given comes first. A model that was trained on recognition makes the rest.

        Where the user has named files, one without audio is its own transcript. The rows of a
        table of texts are no files, whatever they are called.
        """
        assert bundle.manifest.text
        named = list(map(_as_origin, _listed(origins)))
        takes_turns = bundle.manifest.text.reads_turns or not bundle.recognizer
        if not named and takes_turns and any(r.turns_path for r in recordings):
            named = [TURNS]
        recognizes = bool(bundle.recognizer) or RECOGNITION in named
        heard = any(recording.path for recording in recordings)
        if heard and not (named or recognizes):
            raise InputError(
                "This model reads what is said. Name the transcripts, as in --transcripts "
                '"text/{stem}.txt", or have them made with --transcripts auto. In Python, that is '
                "the keyword `transcripts`."
            )
        locate = Locator(Path())
        entries: dict[str, Entry] = {}
        for origin in takewhile(lambda own: own != RECOGNITION, named):
            entries = entries_of(origin, recordings, {}) | entries
        if are_files:
            entries |= files("file", {r.id: locate(r.file) for r in recordings if not r.path})
        labels = {recording.id: str(label or "") for recording in recordings}
        given = read_transcripts(recordings, entries, labels, recognizes=recognizes and heard)
        recognizer = bundle.recognizer or RecognizerSettings() if recognizes else None
        try:
            return cls(given, recognizer, language_code(language) or bundle.manifest.text.language)
        except ValueError as error:
            raise InputError(f"The language is '{language}': {error}.") from None

    @property
    def has_shared(self) -> bool:
        """Whether any transcript is of several files."""
        return len({own.place for own in self.given.found.values()}) < len(self.given.found)

    def table(
        self, store: AudioStore, recordings: Sequence[Recording], speech: Batch, threads: int
    ) -> pd.DataFrame:
        """`speech` is the recordings' batch after the step `select`."""
        settled, recognized = self.given.settled, {}
        if self.recognizer and any(clip.recording not in settled for clip in speech.clips):
            recognizer = pinned(self.recognizer)
            recognized = recognize(recognizer, store, speech, settled, self.language, threads)
        return transcript_table(recordings, self.given, recognized, [speech], self.language)


def listed_texts(origins: Origins) -> list[Recording]:
    """The rows of a table of texts, where there is nothing else to score."""
    first = next(map(_as_origin, _listed(origins)), None)
    if first is None or (isinstance(first, str | Path) and not os.path.isfile(first)):
        raise InputError("There is nothing to score. Name audio, transcripts or a table of texts.")
    table = first if isinstance(first, Table) else read_table(Path(first), KEYS)
    key = next(key for key in KEYS if key in table)
    rows = dict(zip(map(tidy_path, table.worded(key)), table.worded("speaker"), strict=True))
    return [Recording(name, speaker or name, name) for name, speaker in rows.items() if name]


def _listed(origins: Origins) -> list[Origin]:
    if origins is None:
        return []
    if isinstance(origins, pd.Series):
        return [origins.to_dict()]
    return [origins] if isinstance(origins, str | Path | pd.DataFrame | Mapping) else list(origins)


def _as_origin(origin: Origin) -> str | Path | Table:
    if isinstance(origin, Mapping):
        origin = pd.DataFrame({"file": list(map(str, origin)), COLUMN: list(origin.values())})
    if isinstance(origin, pd.DataFrame):
        return frame_table(origin, Path("the table of transcripts"), KEYS, {})
    if str(origin).lower() in (RECOGNITION, TURNS):
        return str(origin).lower()
    if not (os.path.isfile(origin) or re.search(r"\{\w+\}", str(origin))):
        # It may be a text, which no message quotes.
        raise InputError(
            "The transcripts are no file, no pattern such as text/{stem}.txt, and not auto or "
            "turns. In Python, give texts by their names, as in transcripts={'a': 'Some words.'}."
        )
    return Path(origin)
