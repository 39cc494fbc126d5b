"""Work on many items at once, with progress."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], *, threads: int, title: str
) -> list[Result]:
    """Apply the function in order. Threads suffice: the audio libraries release the GIL."""
    with ThreadPoolExecutor(threads) as pool:
        results = pool.map(function, items)
        # Whole lines, since several jobs share the terminal and each has a log.
        line = "{desc}: {n}/{total}, {remaining} left\n"
        return list(
            tqdm(results, title, len(items), False, delay=15, mininterval=15, bar_format=line)
        )
