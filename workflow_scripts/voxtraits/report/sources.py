"""What a study's features are made from, which is what its findings can be about."""

from dataclasses import dataclass

from voxtraits.features.source import SPEECH, WORDS


@dataclass
class Sources:
    """`by_set` has each single feature set's source."""

    by_set: dict[str, str]

    @property
    def has_words(self) -> bool:
        return WORDS in self.by_set.values()

    @property
    def has_both(self) -> bool:
        return self.has_words and set(self.by_set.values()) != {WORDS}

    @property
    def hearing_words(self) -> list[str]:
        return [name for name, source in self.by_set.items() if source == SPEECH]

    def do(self, verb: str) -> str:
        """Such as "the voice predicts", or "the words predict"."""
        if self.has_both:
            return f"the voice and the words together {verb}"
        return f"the words {verb}" if self.has_words else f"the voice {verb}s"
