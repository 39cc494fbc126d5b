"""Stretches of a file: their times in a table, and what is left where two people talk at once."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from voxtraits.audio.spans import Span
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError

# A shorter remnant of a turn comes from rounded times.
MIN_REMNANT_SECONDS = 0.1


def read_times(table: Table) -> list[tuple[float | None, float | None]]:
    """Each row's start, and its end from `end` or else from `duration`."""
    starts, ends = table.seconds("start"), table.seconds("end")
    if "start" in table and "end" not in table:
        length = next((name for name in ("duration", "dur") if name in table), "")
        others = [name for name in table.columns if re.match("end_|stop|offset|dur|length", name)]
        if others and not length:
            raise InputError(
                f"{table.path} has 'start' but no 'end'. Map '{table.title(others[0])}' to 'end' "
                "or 'duration' under 'columns:', or add an empty column 'end'."
            )
        ends = [round(a + b, 9) for a, b in zip(starts, table.seconds(length), strict=True)]
    return [
        (None if math.isnan(start) else start, None if math.isnan(end) else end)
        for start, end in zip(starts, ends, strict=True)
    ]


def span(recording: Recording) -> Span:
    return recording.start or 0, recording.end or math.inf


def spoken_alone(segments: Sequence[Recording]) -> Iterator[list[Span]]:
    """For each segment of one file, the stretches in which no other speaker has a segment."""
    shared = _crosstalk(segments)
    for start, end in map(span, segments):
        inside = shared[bisect_left(shared, (start,)) : bisect_left(shared, (end,))]
        edges = [start, *(time for stretch in inside for time in stretch), end]
        left = list(zip(edges[::2], edges[1::2], strict=True))
        yield [(a, b) for a, b in left if not inside or b - a >= MIN_REMNANT_SECONDS]


def _crosstalk(segments: Sequence[Recording]) -> list[Span]:
    """The stretches between any two segments' edges that have several speakers, in order."""
    events = sorted(
        (time, step, segment.speaker)
        for segment in segments
        for time, step in zip(span(segment), (1, -1), strict=True)
    )
    talking, shared = Counter[str](), []
    for (time, step, speaker), (later, _, _) in pairwise(events):
        talking += Counter({speaker: step})
        if len(talking) > 1 and later > time:
            shared.append((time, later))
    return shared
