"""Who the participant is, by what a recording's turns or channels say."""

import os
from dataclasses import replace
from pathlib import Path

from voxtraits.audio.samples import Unusable
from voxtraits.audio.spans import Span
from voxtraits.audio.talk import Talk
from voxtraits.corpus.recordings import AUTO, Recording
from voxtraits.errors import InputError

# Turns that end this much after the sound are those of another recording, or of another cut of it.
MAX_LATE_SECONDS, MAX_LATE_SHARE = 2, 0.02


def named(talk: Talk, recording: Recording) -> Talk:
    """`talk` is as it was decoded, with any channels' sides as its turns."""
    # Among voices alone, the other's bleed could pass for the one who talks most.
    if recording.turns == AUTO and not (recording.channel and talk.has_two_sides):
        return Talk(talk.pieces, participant=recording.participant, named_by="auto")
    if not (recording.turns_path and talk.pieces):
        return replace(talk, named_by="channel") if recording.channel and talk.turns else talk
    turns, end = turns_of(recording), talk.pieces[-1].end
    last = max((end for own in turns.values() for _, end in own), default=0)
    if not recording.end and last - end > MAX_LATE_SECONDS + MAX_LATE_SHARE * end:
        raise Unusable(f"does not fit its turns: it ends at {end:.0f} s, and they at {last:.0f} s")
    return Talk(talk.pieces, turns, recording.participant, "turns")


def turns_of(recording: Recording) -> dict[str, list[Span]]:
    # The readers of tables take a while to import, and most corpora have no turns.
    from voxtraits.corpus.turns import read_turns

    if not os.path.isfile(recording.turns_path):
        raise Unusable(f"has no turns: {recording.turns} does not exist")
    try:
        return read_turns(Path(recording.turns_path), recording.stem, recording.participant)
    except InputError as error:
        raise Unusable(f"has no usable turns: {error}") from error
