"""The one error type for a user's mistake."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MAX_SHOWN = 50


class InputError(ValueError):
    """A mistake in the config or the data. The message gives the place, cause and cure."""


class Problems(list[str]):
    """Collects mistakes, so that the user hears of them all at once."""

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.extend(str(error).splitlines())

    def raise_any(self) -> None:
        lines = list(dict.fromkeys(self))
        if len(lines) > MAX_SHOWN + 1:
            lines[MAX_SHOWN:] = [f"... and {len(lines) - MAX_SHOWN} more."]
        if lines:
            raise InputError("\n".join(lines))


def suggest(name: str, choices: Iterable[str]) -> str:
    """The nearest of the choices, or all of them, as the end of a message."""
    options = list(choices)
    nearest = get_close_matches(name.lower(), options, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(options)}."
