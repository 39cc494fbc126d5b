"""A transcript that spans several clips is one observation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from voxtraits.evaluation.splits import PLACE
from voxtraits.models.base import Rows
from voxtraits.names import TRANSCRIPT_COLUMN


def number_transcripts(speakers: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A speaker's clips with the same features of the words get the same number."""
    numbers: dict[tuple[str, bytes], int] = {}
    keys = zip(speakers, (row.tobytes() for row in x), strict=True)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def merged(rows: Rows, transcripts: np.ndarray) -> Rows:
    """A training row for each transcript, with its clips' mean scores and commonest class."""
    _, first, which = np.unique(transcripts, return_index=True, return_inverse=True)
    means = pd.DataFrame(np.column_stack([rows.target, rows.related])).groupby(which).mean()
    once = replace(rows[first], target=means[0].to_numpy(), related=means.to_numpy()[:, 1:])
    if rows.y is not None:
        votes = np.zeros((len(first), rows.y.max() + 1))
        np.add.at(votes, (which, rows.y), 1)
        votes[np.arange(len(first)), once.labels] += 0.5
        once.y = votes.argmax(axis=1)
        # No class may be outvoted everywhere, or a model could not learn it.
        for lost in np.setdiff1d(rows.y, once.y):
            once.y[(votes[:, lost] / votes.sum(axis=1)).argmax()] = lost
    return once


def once_each(predictions: pd.DataFrame) -> pd.DataFrame:
    """Without the clips that only repeat another's transcript and its scores.

    Where a transcript's clips were rated one by one, each rating still counts.
    """
    if TRANSCRIPT_COLUMN not in predictions:
        return predictions
    own = predictions.groupby([*PLACE, TRANSCRIPT_COLUMN])
    has_one_truth = (own[["target", "label"]].transform("nunique") <= 1).all(axis=1)
    return predictions[~(has_one_truth & (own.cumcount() > 0))]
