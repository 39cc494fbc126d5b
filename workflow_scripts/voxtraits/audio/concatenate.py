"""Join whole utterances, in order, into clips whose length lies in a window."""

from collections.abc import Sequence


def plan_clips(lengths: Sequence[int], low: float, high: float) -> list[range]:
    """Group consecutive utterances, none of them above `high`, by dynamic programming.

    The best grouping has the most speech in clips inside the window, and among those the
    least total distance of the other clips from it.
    """
    # For each prefix: speech outside the window, distance from it, and its last group's start.
    best: list[tuple[int, float, int]] = [(0, 0.0, 0)]
    for end in range(1, len(lengths) + 1):
        options: list[tuple[int, float, int]] = []
        total = 0
        for start in reversed(range(end)):
            total += lengths[start]
            if total > high and options:
                break
            outside, distance, _ = best[start]
            short = total < low
            options.append((outside + short * total, distance + short * (low - total), start))
        best.append(min(options))
    groups, end = [], len(lengths)
    while end:
        groups.append(range(best[end][2], end))
        end = best[end][2]
    return groups[::-1]
