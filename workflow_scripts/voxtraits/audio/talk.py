"""Who speaks when in a recording, and which of it is the participant's to keep."""

from dataclasses import dataclass, field
from typing import Literal

from voxtraits.audio.samples import Unusable
from voxtraits.audio.spans import Span, common, longer, merged, padded, total, touching, without

# A second voice gets a recording refused from this share of the speech on, and is else cut out.
MAX_OTHERS_SHARE, MIN_OTHERS_SHARE = 0.125, 0.02
# Room around speech whose edges were measured, and around the others', which is cut out.
OWN_MARGIN_SECONDS, OTHERS_MARGIN_SECONDS = 0.25, 0.1
# Turns as close as this are one, as where each word has its own.
SAME_TURN_SECONDS = 0.3
MIN_KEPT_SECONDS = 0.25
OWN_CHANNEL, OTHER_CHANNELS = "own channel", "other channel"
# Voices that were found are numbered by how much they talk.
MAIN_VOICE = "voice1"


@dataclass
class Piece:
    """A stretch of a recording as it was decoded. `audio` is the hash of its samples."""

    audio: str
    start: float
    end: float


@dataclass
class Talk:
    """`turns` has each person's time by their label, and `speech` what the detector heard.

    `named_by` is what says who the participant is: a file of turns, a channel, or, among the
    voices that were found, `participant` alone.
    """

    pieces: list[Piece]
    turns: dict[str, list[Span]] = field(default_factory=dict)
    participant: str = ""
    named_by: Literal["", "turns", "channel", "auto"] = ""
    speech: list[Span] | None = None

    @property
    def whole(self) -> list[Span]:
        return merged((piece.start, piece.end) for piece in self.pieces)

    @property
    def own(self) -> list[Span]:
        return common(self.turns.get(self.participant, self.whole), self.whole)

    @property
    def others(self) -> list[Span]:
        theirs = (own for label, own in self.turns.items() if label != self.participant)
        return common((span for own in theirs for span in own), self.whole)

    @property
    def has_two_sides(self) -> bool:
        """Whether the others have enough time to be where a second person is."""
        return total(self.others) >= MIN_OTHERS_SHARE * total(self.own) and bool(self.turns)

    def kept(self, max_pause_seconds: float) -> list[Span]:
        """The participant's time, without the others' and without longer pauses."""
        own, others = self.own, self.others
        if self.named_by == "turns":
            # Where the others have no turns, they may speak in any gap.
            spans = merged(own, max_pause_seconds if others else SAME_TURN_SECONDS)
        elif others:
            spans = merged(padded(own, OWN_MARGIN_SECONDS), max_pause_seconds)
        else:
            spans = self.whole
        removed = padded(others, OTHERS_MARGIN_SECONDS)
        if self.speech is not None:
            own = common(own, self.speech)
            pauses = longer(without(self.whole, self.speech), max_pause_seconds)
            removed += without(pauses, padded(self.speech, OWN_MARGIN_SECONDS))
        left = common(without(spans, removed), self.whole)
        if left == self.whole or (left := touching(longer(left, MIN_KEPT_SECONDS), own)):
            return left
        raise Unusable("has no speech of the participant alone")


def lesser_share(own: list[Span], others: list[Span]) -> float:
    """Of the time that one side has alone, the share of the side that has less."""
    sides = total(without(own, others)), total(without(others, own))
    return min(sides) / (sum(sides) or 1)
