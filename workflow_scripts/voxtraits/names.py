"""Names as typed and as they appear in paths and column headers."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

BIG_FIVE = ["extraversion", "agreeableness", "conscientiousness", "neuroticism", "openness"]
# Speakers who share some audio have the first of them here, and are never split.
LINK_COLUMN = "linked_to"
ID_COLUMNS = (
    *("clip", "speaker", "source", "file", "recording", "trait", "features", "dataset"),
    LINK_COLUMN,
)
SELECTED, STACK = "selected", "stack"
# In a table of predictions, the clips that have only one transcript to go by share a number here.
TRANSCRIPT_COLUMN = "transcript"
# Feature sets made of the ratings. They hold the label, so only the anomaly study takes them.
RATING_FEATURES = ("bf5", "bf55")
# The columns of a recordings table that the protocol `given` follows.
SPLIT_COLUMNS = ("split", "fold")
DEFAULT_COVARIATES = ["gender", "sex", "status"]
# A covariate with one of these words in its name measures something.
AMOUNTS = {"age", "years", "months"}


def slug(name: str) -> str:
    """Lower case, without accents, with ``_`` for everything but letters and digits.

    >>> slug(" Ouverture d'esprit/été ")
    'ouverture_d_esprit_ete'
    """
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"[\W_]+", "_", "".join(letters).lower()).strip("_")


def listing(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


class FeatureName(NamedTuple):
    """``egemaps+whisper@time_warp``: the fused sets, and the augmentation if any."""

    parts: list[str]
    augmentation: str

    @classmethod
    def parse(cls, name: str) -> "FeatureName":
        fused, _, augmentation = name.partition("@")
        return cls(fused.split("+"), augmentation)


def parts_of(feature_sets: Iterable[str]) -> list[str]:
    """The single sets in these, each once."""
    parts = (part for name in feature_sets for part in FeatureName.parse(name).parts)
    return list(dict.fromkeys(parts))


class PipelineName(NamedTuple):
    """A feature set and a model."""

    features: str
    model: str


SELECTED_PIPELINE = PipelineName(SELECTED, SELECTED)
STACK_PIPELINE = PipelineName(STACK, STACK)
