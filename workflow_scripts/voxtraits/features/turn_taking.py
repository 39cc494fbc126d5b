"""A conversation as turns, from the times at which each side speaks."""

from bisect import bisect_right
from dataclasses import dataclass

from voxtraits.audio.spans import Span, merged

# Speech with no longer pause goes on, so what the other says meanwhile takes no turn.
SAME_BREATH_SECONDS = 0.5


@dataclass
class Turn:
    """`gap` is the time since the other's turn ended, which is negative for an early start."""

    start: float
    end: float
    gap: float | None = None


def own_turns(own: list[Span], others: list[Span]) -> list[Turn]:
    """A turn lasts until the other side takes one. A remark within the other's speech is none."""
    own, others = merged(own, SAME_BREATH_SECONDS), merged(others, SAME_BREATH_SECONDS)
    spoken = [(span, True) for span in own if not _is_within(span, others)]
    spoken += [(span, False) for span in others if not _is_within(span, own)]
    turns: list[Turn] = []
    was_own, last_end = False, None
    for (start, end), is_own in sorted(spoken):
        if is_own and was_own:
            turns[-1].end = end
        elif is_own:
            turns.append(Turn(start, end, None if last_end is None else start - last_end))
        was_own, last_end = is_own, end
    return turns


def _is_within(span: Span, spans: list[Span]) -> bool:
    before = bisect_right(spans, span[0], key=lambda other: other[0]) - 1
    return before >= 0 and span[1] <= spans[before][1]
