"""Work on many items at once, with progress."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

PROGRESS_SECONDS = 15

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], *, threads: int, title: str
) -> list[Result]:
    """Apply the function in order. Threads suffice: the audio libraries release the GIL."""
    results, shown = [], time.monotonic()
    with ThreadPoolExecutor(threads) as pool:
        for result in pool.map(function, items):
            results.append(result)
            # Whole lines and no bar, since several jobs share the terminal and each has a log.
            if time.monotonic() - shown > PROGRESS_SECONDS:
                print(f"{title}: {len(results)} of {len(items)}", file=sys.stderr, flush=True)
                shown = time.monotonic()
    return results
