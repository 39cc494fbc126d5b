"""The SSPNet Speaker Personality Corpus (Mohammadi and Vinciarelli 2012), as distributed."""

from functools import cached_property
from pathlib import Path

from voxtraits.corpus.folder_reader import find_audio
from voxtraits.corpus.recordings import Annotations, Reader, Recording, contradictions
from voxtraits.corpus.scores import annotate
from voxtraits.corpus.tables import Table, read_table
from voxtraits.errors import InputError, Problems

COLUMNS = {"clip": "Clip_ID", "speaker": "Speaker_ID"}


class SpcReader(Reader):
    @property
    def folder(self) -> Path:
        assert self.dataset.path
        return self.dataset.path

    @cached_property
    def table(self) -> Table:
        path = self.folder / "Metadata" / "Metadata.csv"
        if not path.is_file():
            raise InputError(
                f"{path} does not exist. Set 'path' to the folder of the SPC that holds "
                "Audio_clips, Metadata and Personality_Scores."
            )
        return read_table(path, ["clip"], COLUMNS)

    def _list(self, problems: Problems) -> list[Recording]:
        found = {Path(file).stem: file for file in find_audio(self.folder / "Audio_clips")}
        recordings = []
        for clip, speaker in zip(self.table.text("clip"), self.table.text("speaker"), strict=True):
            file = f"Audio_clips/{found.pop(clip, f'{clip}.wav')}"
            recordings.append(Recording(clip, speaker, file, str(self.folder / file)))
        problems += contradictions(
            recordings, [self.table.where(row) for row in range(len(recordings))]
        )
        self.skipped = [(f"Audio_clips/{file}", "not in Metadata.csv") for file in found.values()]
        return recordings

    def annotations(self, recordings: list[Recording]) -> Annotations:
        judges = []
        for path in sorted(self.folder.glob("Personality_Scores/Score_*.csv")):
            table = read_table(path, ["clip"], COLUMNS)
            table.columns["rater"] = [path.stem] * len(table.lines)
            judges.append(table)
        if not judges:
            raise InputError(
                f"{self.folder} has no Personality_Scores/Score_*.csv. Unpack it whole."
            )
        rows = [[recording.id] for recording in recordings]
        return annotate(self.dataset, recordings, (self.table, rows), judges)
