"""The SSPNet Speaker Personality Corpus (Mohammadi and Vinciarelli 2012), as distributed."""

from pathlib import Path
from typing import Any, ClassVar

from voxtraits.citations import MOHAMMADI_2012
from voxtraits.corpus.paths import find_audio
from voxtraits.corpus.reader import Reader
from voxtraits.corpus.table_files import read_table
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError

COLUMNS = {"clip": "Clip_ID", "speaker": "Speaker_ID"}


class SpcReader(Reader):
    name = "spc"
    needs = ("path",)
    defaults: ClassVar[dict[str, Any]] = {
        "labels": "rater_majority",
        "labelling": "perceived",
        "style": "natural",
        "preprocess": {"speech": False},
    }
    citation = MOHAMMADI_2012

    def recordings(self) -> Table:
        path = self.folder / "Metadata" / "Metadata.csv"
        if not path.is_file():
            raise InputError(
                f"{path} does not exist. Set 'path' to the folder of the SPC that holds "
                "Audio_clips, Metadata and Personality_Scores."
            )
        table = read_table(path, ["clip"], COLUMNS)
        found = {Path(file).stem: file for file in find_audio(self.folder / "Audio_clips")}
        files = [found.pop(clip, f"{clip}.wav") for clip in table.text("clip")]
        table.columns["file"] = [f"Audio_clips/{file}" for file in files]
        self.skipped = [(f"Audio_clips/{file}", "not in Metadata.csv") for file in found.values()]
        return table

    def scores(self) -> list[Table]:
        judges = []
        for path in sorted(self.folder.glob("Personality_Scores/Score_*.csv")):
            table = read_table(path, ["clip"], COLUMNS)
            table.columns["rater"] = [path.stem] * len(table.lines)
            judges.append(table)
        if not judges:
            raise InputError(
                f"{self.folder} has no Personality_Scores/Score_*.csv. Unpack it whole."
            )
        return judges
