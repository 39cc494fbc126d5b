"""A feature set's rows while they are gathered: checked, and kept in any cache."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from voxtraits.cache import Cache
from voxtraits.errors import InputError
from voxtraits.features.base import NOT_FEATURES
from voxtraits.fingerprint import digest

if TYPE_CHECKING:
    from voxtraits.features.recipe import Recipe


@dataclass
class Vectors:
    """A row for each clip or, with copies, for each copy of each clip.

    `ran_on` has each device and precision that computed any of them, now or before.
    """

    names: list[str]
    x: np.ndarray
    ran_on: list[str] = field(default_factory=list)


class Rows:
    """By key. The extractor is not even made when the cache has everything."""

    def __init__(self, recipe: "Recipe", cache: Cache | None) -> None:
        self._recipe, self._cache = recipe, cache
        self._version = recipe.key if cache else ""
        self.names = self._fetch(self._version, self._listed).decode().split("\n")
        # Each is a line that says what it ran on, and then the values.
        self._entries: dict[str, bytes] = {}

    def key(self, *inputs: object) -> str:
        return digest(*inputs, self._version)

    def missing(self, keys: Iterable[str]) -> list[str]:
        """Those that are still to be added, each once."""
        wanted = dict.fromkeys(keys)
        for key in wanted:
            if self._cache and (entry := self._cache.get("features", key)):
                self._entries[key] = entry
        return [key for key in wanted if key not in self._entries]

    def add(self, keys: Sequence[str], rows: Iterable[np.ndarray]) -> None:
        ran_on = getattr(self._recipe.extractor, "runs_on", "")
        for key, values in zip(keys, rows, strict=True):
            self._entries[key] = f"{ran_on}\n".encode() + self._checked(values).tobytes()
            if self._cache:
                self._cache.put("features", key, self._entries[key])

    def vectors(self, keys: Sequence[str]) -> Vectors:
        """A key that was never added has only missing values."""
        x, ran_on = np.full((len(keys), len(self.names)), np.nan, np.float32), set()
        for number, key in enumerate(keys):
            if entry := self._entries.get(key):
                line, _, values = entry.partition(b"\n")
                x[number] = np.frombuffer(values, "<f4")
                ran_on.add(line.decode())
        return Vectors(self.names, x, sorted(ran_on - {""}))

    def _fetch(self, key: str, compute: Callable[[], bytes]) -> bytes:
        return self._cache.fetch("features", key, compute) if self._cache else compute()

    def _listed(self) -> bytes:
        """The extractor's names, a line each."""
        given = getattr(self._recipe.extractor, "names", [])
        names = [" ".join(str(name).splitlines()) for name in given]
        is_reserved = any(name.lower() in NOT_FEATURES for name in names)
        if not names or len(set(names)) < len(names) or is_reserved:
            raise InputError(
                f"The feature set '{self._recipe.plugin.name}' needs `names`: a different one for "
                f"each of its values, and none of {', '.join(NOT_FEATURES)}."
            )
        return "\n".join(names).encode()

    def _checked(self, values: np.ndarray) -> np.ndarray:
        """An infinite value, such as the logarithm of silence, counts as missing."""
        row = np.asarray(values, "<f4").ravel()
        if len(row) != len(self.names):
            raise InputError(
                f"The feature set '{self._recipe.plugin.name}' has {len(self.names)} names, but "
                f"gave {len(row)} values for a clip. Give NaN for a value that is missing."
            )
        return np.where(np.isinf(row), np.float32("nan"), row)
