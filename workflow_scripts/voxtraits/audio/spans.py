"""Sets of stretches of time. They come back in order, and only windows overlap."""

import math
from collections.abc import Iterable

import numpy as np

Span = tuple[float, float]
# Lengths that differ by this share are the same, as a codec adds a little.
SLACK = 0.01


def merged(spans: Iterable[Span], gap: float = 0) -> list[Span]:
    """Those that overlap, or lie up to `gap` apart, become one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start - result[-1][1] <= gap + 1e-9:
            result[-1] = result[-1][0], max(end, result[-1][1])
        elif end > start:
            result.append((start, end))
    return result


def padded(spans: Iterable[Span], seconds: float) -> list[Span]:
    return merged((start - seconds, end + seconds) for start, end in spans)


def common(one: Iterable[Span], other: Iterable[Span]) -> list[Span]:
    """The time that both cover."""
    a, b, result = merged(one), merged(other), []
    while a and b:
        start, end = max(a[-1][0], b[-1][0]), min(a[-1][1], b[-1][1])
        if end > start:
            result.append((start, end))
        (a if a[-1][0] > b[-1][0] else b).pop()
    return result[::-1]


def without(spans: Iterable[Span], removed: Iterable[Span]) -> list[Span]:
    edges = [-math.inf, *(time for span in merged(removed) for time in span), math.inf]
    return common(spans, zip(edges[::2], edges[1::2], strict=True))


def longer(spans: Iterable[Span], seconds: float) -> list[Span]:
    return [(start, end) for start, end in spans if end - start >= seconds]


def total(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in spans)


def where(frames: np.ndarray, frame_seconds: float, start: float = 0) -> list[Span]:
    """The runs of true frames, of which the first begins at `start`."""
    edges = start + frame_seconds * np.flatnonzero(np.diff(frames, prepend=False, append=False))
    return [(a, b) for a, b in edges.round(6).reshape(-1, 2).tolist()]


def touching(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    """Those of the spans, whole, that share any time with the others."""
    whole = merged(spans)
    starts = [start for start, _ in common(whole, others)]
    places = np.searchsorted([start for start, _ in whole], starts, "right") - 1
    return [whole[place] for place in np.unique(places)]


def windows(length: float, size: float) -> list[Span]:
    """The fewest of just this size that cover the length, spread evenly. One, if it is shorter.

    They overlap unless the size divides the length.
    """
    count, size = max(math.ceil(length / size - SLACK), 1), min(size, length)
    return [(start, start + size) for start in np.linspace(0, length - size, count).tolist()]
