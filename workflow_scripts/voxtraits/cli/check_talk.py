"""What `check` says of who speaks in the recordings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from voxtraits.audio.naming import turns_of
from voxtraits.audio.samples import Unusable
from voxtraits.config.dataset import Dataset
from voxtraits.corpus.conversations import has_two_sides, spread, turn_patterns
from voxtraits.corpus.listing import Listing
from voxtraits.corpus.recordings import Recording


def unnamed_participants(listing: Listing, dataset: Dataset, study_folder: Path) -> Iterator[str]:
    """Questions for a corpus of conversations in which nothing says who the participant is."""
    whole = [r for r in listing.recordings if r.path and r.start is None and not r.channel]
    if dataset.turns or not whole:
        return
    if has_two_sides(whole):
        yield (
            "Are these conversations? Different people seem to speak on different channels. Name "
            "the participant's with 'channel', or else such recordings are left out."
        )
    files = [recording.file for recording in whole]
    for folder in dict.fromkeys([listing.reader.folder, *_beside(listing, study_folder)]):
        for pattern in turn_patterns(folder, files):
            yield (
                f"Do the files {folder / pattern} say who speaks? If so, name them under 'turns', "
                "with the 'participant'. Recordings with a second voice are else left out."
            )
            return


def other_labels(recordings: Sequence[Recording]) -> list[str]:
    """What a sample of the files of turns has besides the participant. It is all cut out."""
    labels = set[str]()
    for recording in spread([own for own in recordings if own.turns_path]):
        with suppress(Unusable):
            labels |= turns_of(recording).keys() - {recording.participant}
    return sorted(labels)


def _beside(listing: Listing, study_folder: Path) -> list[Path]:
    """The folder above the audio's, if that is still the study's own."""
    parent = listing.reader.folder.parent
    return [parent] if parent.is_relative_to(study_folder.absolute()) else []
