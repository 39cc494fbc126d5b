"""A corpus listed in a table."""

import math
import os
import unicodedata
from functools import cached_property

from voxtraits.corpus.recordings import (
    Annotations,
    Reader,
    Recording,
    contradictions,
    tidy_path,
)
from voxtraits.corpus.scores import annotate, read_scores
from voxtraits.corpus.tables import Table, read_table
from voxtraits.errors import Problems


class TableReader(Reader):
    @cached_property
    def table(self) -> Table:
        assert self.dataset.recordings
        return read_table(self.dataset.recordings, ["speaker"], self.dataset.columns)

    def _list(self, problems: Problems) -> list[Recording]:
        table = self.table
        folder = self.dataset.path or table.path.parent
        if "clip" not in table:
            table.text("file")
        starts, ends = (
            [None if math.isnan(time) else time for time in table.numbers(name)]
            if name in table
            else [None] * len(table.lines)
            for name in ("start", "end")
        )
        text = (table.optional(name) for name in ("clip", "speaker", "file", "session"))
        recordings, places, spellings = [], [], dict[str, str]()
        self._rows: list[list[str]] = [[] for _ in table.lines]
        for row, (clip, speaker, typed, session, start, end) in enumerate(
            zip(*text, starts, ends, strict=True)
        ):
            file, place = tidy_path(typed), table.where(row)
            if not speaker or not (file if "file" in table else clip):
                problems.append(f"{place} lacks its speaker or file. Fill it in or remove the row.")
            elif (start or 0) < 0 or (end is not None and end <= (start or 0)):
                problems.append(f"{place}: start and end must be seconds with 0 <= start < end.")
            elif (other := spellings.setdefault(speaker.casefold(), speaker)) != speaker:
                problems.append(
                    f"{place}: speakers '{speaker}' and '{other}' differ only in case. "
                    "Use one spelling for one person, or clearly different ids for two."
                )
            else:
                name = file if start is None else f"{file}@{start:.10g}"
                path = file and os.path.abspath(os.path.join(folder, file))
                if not file.isascii() and not os.path.exists(path):
                    # macOS stores accents as separate characters.
                    path = os.path.abspath(os.path.join(folder, unicodedata.normalize("NFD", file)))
                recordings.append(
                    Recording(tidy_path(clip) or name, speaker, file, path, session, start, end)
                )
                places.append(place)
                self._rows[row].append(recordings[-1].id)
        problems += contradictions(recordings, places)
        return recordings

    def annotations(self, recordings: list[Recording]) -> Annotations:
        return annotate(
            self.dataset, recordings, (self.table, self._rows), read_scores(self.dataset)
        )
