"""What every feature set offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from voxtraits.audio.talk import Piece, Talk
from voxtraits.features.source import SOUND, WORDS

if TYPE_CHECKING:
    from voxtraits.text.passages import Passage

# Row numbers, ids and times that stand beside the features in a table.
NOT_FEATURES = ("clip", "file", "speaker", "session", "start", "end", "index", "unnamed_0")


class Extractor(ABC):
    """Turns one clip into one vector, whatever other clips there are. Missing values are NaN.

    Its options are its constructor's arguments. Several threads call one extractor at once.
    """

    names: list[str]
    # How many clips `of_clips` likes to get.
    clips_at_once = 1
    # The device and the precision that it has picked, for the provenance.
    runs_on = ""
    # About how many values it gives. Jobs on a cluster ask for memory and time by it.
    width: ClassVar[int] = 15_000
    # It runs a pretrained network: `pin` fetches that, and its jobs may ask for a GPU.
    pretrained: ClassVar[bool] = False
    # What it is made from, which the findings say.
    source: ClassVar[str] = SOUND
    # A person can interpret its values, so the report may explain the traits with them.
    interpretable: ClassVar[bool] = False
    # Slow modules that it imports only when it is made. A run loads them once for all its jobs.
    imports: ClassVar[tuple[str, ...]] = ()
    # The file under envs/ that --sdm conda runs it in.
    environment: ClassVar[str] = "voxtraits"
    # For the methods text, after "Features were", and for its references.
    description: ClassVar[str] = ""
    citation: ClassVar[str] = ""

    @abstractmethod
    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray: ...

    def of_clips(self, clips: Sequence[np.ndarray], rate: int) -> list[np.ndarray]:
        return [self(samples, rate) for samples in clips]

    @staticmethod
    def pin(options: Mapping[str, Any]) -> dict[str, Any]:
        """Fetch what it needs, and return further options that fix it, such as a revision."""
        return {}

    @staticmethod
    def megabytes(options: Mapping[str, Any]) -> float:
        """The most memory that its pinned weights take, for jobs on a cluster."""
        return 0

    @classmethod
    def describe(cls, options: Mapping[str, Any]) -> str:
        """The description, where it depends on the options."""
        return cls.description

    @classmethod
    def cite(cls, options: Mapping[str, Any]) -> str:
        """The citation, where it depends on the options."""
        return cls.citation


class TalkExtractor(Extractor):
    """Measures a whole recording as it was decoded. Each of its clips gets that vector."""

    @abstractmethod
    def of_talk(self, talk: Talk, load: Callable[[str], np.ndarray], rate: int) -> np.ndarray:
        """`load` gives the samples of a piece's `audio`."""

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        return self.of_talk(Talk([Piece("", 0, len(samples) / rate)]), lambda _: samples, rate)


class TextExtractor(Extractor):
    """Measures what is said. It is given no empty text."""

    source = WORDS

    @abstractmethod
    def of_passages(self, passages: Sequence["Passage"], threads: int) -> np.ndarray:
        """A row for each, whatever the others are."""

    @staticmethod
    def reads(passage: "Passage") -> object:
        """All of a passage that its values depend on."""
        return passage

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        raise TypeError("This feature set reads transcripts, and not audio.")


def worth_explaining(sets: Mapping[str, type[Extractor] | None]) -> list[str]:
    """The richest sets of the sound and of the words that a person can interpret, and the user's
    own tables, which are None."""
    readable = {name: own for name, own in sets.items() if own and own.interpretable}
    ranked = sorted(readable, key=lambda name: readable[name].width)
    richest = {readable[name].source: name for name in ranked}
    return [*richest.values(), *(name for name, own in sets.items() if own is None)]
