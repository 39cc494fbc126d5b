"""Signs that a corpus holds conversations: files of turns, and a person on each channel."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TypeVar

from voxtraits.audio.channels import find_sides
from voxtraits.audio.decode import Decoder
from voxtraits.audio.samples import Unusable
from voxtraits.audio.talk import MAX_OTHERS_SHARE, lesser_share
from voxtraits.corpus.paths import find_files, readable, without_suffix
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.turns import READERS, read_entries
from voxtraits.errors import InputError

# So many recordings are looked into, for up to so many pieces of a minute.
SAMPLE, PIECES, RATE = 8, 3, 8000
# An aligner's tiers for one speaker.
ANNOTATIONS = {"words", "phones"}

Item = TypeVar("Item")


def turn_patterns(folder: Path, audio: Sequence[str]) -> dict[str, list[Path]]:
    """The files below the folder that are named after most of the recordings, by their pattern.

    `audio` has the recordings' files as the dataset names them. Only files with several people
    count, and so neither subtitles nor the words of one speaker do.
    """
    stems = {PurePosixPath(file).stem.casefold() for file in audio}
    paths = {without_suffix(file).casefold() for file in audio}
    found: dict[str, list[Path]] = defaultdict(list)
    for file in find_files(folder):
        path = PurePosixPath(readable(file))
        if path.suffix.lower() not in READERS:
            continue
        parts = path.with_suffix("").parts
        for depth in range(len(parts) - 1):
            if "/".join(parts[depth:]).casefold() in paths:
                found["/".join([*parts[:depth], f"{{file}}{path.suffix}"])].append(folder / file)
        if path.stem.casefold() in stems:
            found[str(path.with_name(f"{{stem}}{path.suffix}"))].append(folder / file)
    # Of two patterns for the same files, the one with {stem} is the plainer.
    plainest = {
        tuple(found[pattern]): pattern for pattern in sorted(found, key=lambda p: "{stem}" in p)
    }
    return {
        pattern: list(files)
        for files, pattern in plainest.items()
        if len(files) > len(set(audio)) / 2 and any(len(own) > 1 for own in sample_labels(files))
    }


def sample_labels(files: Sequence[Path]) -> list[set[str]]:
    """The labels in each of a few files that can be read."""
    found = []
    for file in spread(files):
        with suppress(InputError):
            entries = read_entries(file, file.stem)
            labels = {entry.person or entry.label for entry in entries}
            texts = {entry.text for entry in entries}
            names_speakers = len(labels) == 1 and 1 < len(texts) <= min(4, len(entries) / 2)
            found.append(texts if names_speakers else labels - ANNOTATIONS)
    return found


def has_two_sides(recordings: Sequence[Recording]) -> bool:
    """Whether most of a sample has different people on different channels."""
    sample = spread(recordings)
    return 2 * sum(map(_is_two_sided, sample)) > len(sample)


def _is_two_sided(recording: Recording) -> bool:
    decoder = Decoder.of(recording, rate=RATE, max_seconds=60)
    with suppress(Unusable):
        for _ in islice(decoder, PIECES):
            if not decoder.power:
                return False
        return lesser_share(*find_sides(decoder.power, None)) >= MAX_OTHERS_SHARE
    return False


def spread(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: len(items) // SAMPLE + 1]
