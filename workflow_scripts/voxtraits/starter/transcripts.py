"""Files that are named after a study's recordings or speakers, and so may be their transcripts."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from voxtraits.corpus.paths import find_files, readable
from voxtraits.starter.layouts import MIN_NAMES, MIN_SHARE
from voxtraits.text.lines import PLAIN, SUBTITLES


def text_files(folder: Path) -> list[PurePosixPath]:
    files = (PurePosixPath(readable(file)) for file in find_files(folder))
    return [file for file in files if file.suffix.lower() in (*PLAIN, *SUBTITLES)]


def transcript_pattern(folder: Path, names: Mapping[str, set[str]]) -> str:
    """From the folder, or empty. `names` has the values of each field that it could use."""
    files = text_files(folder)
    for field, values in names.items():
        wanted = {value.casefold() for value in values}
        patterns = Counter(
            str(file.with_name(f"{{{field}}}{file.suffix}"))
            for file in files
            if file.stem.casefold() in wanted
        )
        for pattern, count in patterns.most_common(1):
            if count >= max(MIN_SHARE * len(wanted), MIN_NAMES):
                return pattern
    return ""
