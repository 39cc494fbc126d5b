"""Do the features tell anything about a trait, beyond any covariates? docs/statistics.md says why.

Kernel ridge predicts each clip's residual from other speakers' residuals, and the statistic is how
well. For fixed features that is a quadratic form in one sign for each speaker, so refitting under
the null is a matrix product.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import eigh

from voxtraits.evaluation.covariates import Adjustment, Covariates
from voxtraits.evaluation.repeats import number_transcripts
from voxtraits.evaluation.target import Target
from voxtraits.features.source import WORDS
from voxtraits.features.table import Features
from voxtraits.models.kernel import resolve_gamma, squared_distances
from voxtraits.models.prepare import Preparer
from voxtraits.models.ridge import Ridge

PENALTIES = (0.1, 1, 10)
DRAWS = 1999
# The matrices grow with the square of this. Larger studies have power to spare.
MAX_CLIPS = 1500
# With fewer speakers than this beyond what the covariates use up, nothing can be tested.
MIN_FREE_SPEAKERS = 3
COLUMNS = ["trait", "claim", "p_value"]
# Of a claim's error rate, this test gets so much. The rest goes to the held-out predictions, since
# a model can find what a kernel does not.
SHARE = 0.9


class SignFlips:
    """The test for one set of clips, which serves every trait that they all have.

    Linked `speakers` must come as one, or each would predict the other.
    """

    def __init__(
        self, kernels: Iterable[np.ndarray], speakers: np.ndarray, design: sparse.csr_array
    ) -> None:
        self._who = who = np.unique(speakers, return_inverse=True)[1]
        # A clip's weight is one over the root of its speaker's number of clips.
        self._scale = np.bincount(who)[who] ** -0.25
        self._adjustment = Adjustment(design, self._scale)
        self._projection = self._adjustment.remove(np.eye(len(who)))
        self._forms = [form for kernel in kernels for form in self._smoothers(kernel)]

    def p_value(self, truth: np.ndarray, seed: int, draws: int = DRAWS) -> float:
        """The largest standardised statistic over penalties and kernels allows for the choice."""
        speakers = self._who.max() + 1
        residuals = self._adjustment.remove(truth * self._scale[:, None])
        if speakers - self._adjustment.rank < MIN_FREE_SPEAKERS or not residuals.any():
            return 1.0
        residuals /= np.linalg.norm(residuals)
        signs = np.random.default_rng(seed).choice(
            np.array([-1, 1], np.float32), (draws + 1, speakers)
        )
        signs[0] = 1
        rows = np.arange(len(residuals))
        by_speaker = [sparse.csr_array((own, (self._who, rows))) for own in residuals.T]

        def flipped(form: np.ndarray) -> np.ndarray:
            pairs = np.sum([own @ (own @ form).T for own in by_speaker], axis=0, dtype=np.float32)
            return np.einsum("ij,ij->i", signs @ pairs, signs).astype(float)

        sizes = flipped(self._projection).clip(1e-6)
        statistics = np.array([flipped(form) / sizes for form in self._forms])
        centred = statistics - statistics.mean(axis=1, keepdims=True)
        largest = (centred / (centred.std(axis=1, keepdims=True) + 1e-6)).max(axis=0)
        return float((largest >= largest[0] - 1e-4).mean())

    def _smoothers(self, kernel: np.ndarray) -> Iterator[np.ndarray]:
        """For each penalty, the weights of other speakers' clips in each clip's prediction."""
        values, vectors = eigh(
            self._adjust(kernel * np.outer(self._scale, self._scale)), driver="evd"
        )
        others = self._who[:, None] != self._who
        for penalty in PENALTIES:
            yield self._adjust((vectors * (values / (values + penalty))) @ vectors.T * others)

    def _adjust(self, matrix: np.ndarray) -> np.ndarray:
        return self._adjustment.remove(self._adjustment.remove(matrix).T)


def flip_table(
    targets: Iterable[Target], sets: Sequence[Features], covariates: Covariates, seed: int
) -> pd.DataFrame:
    """A p-value for each trait and claim. `sets` are all that any pipeline uses."""
    targets, rows = list(targets), []
    claims = {"predicts": Covariates(covariates.table[[]]), "beyond_covariates": covariates}
    for claim, removed in claims.items():
        if claim != "predicts" and not removed.names:
            continue
        test, clips = None, np.empty(0)
        for target in targets:
            own = target[removed.are_known(target.clips)]
            own = _without_repeats(own, sets)
            own = own[_sample(own.groups, seed)]
            if len(own) and not np.array_equal(own.clips, clips):
                clips, design = own.clips, removed.design(own.clips, len(set(own.speakers)))
                test = SignFlips((_kernel(each, clips) for each in sets), own.groups, design)
            p_value = test.p_value(own.truth, seed) if test and len(own) else 1.0
            rows.append((target.name, claim, p_value))
    return pd.DataFrame(rows, columns=COLUMNS)


def joint_p_value(flips: pd.DataFrame, trait: str, claim: str, held_out: float) -> float:
    """Bonferroni's, of this test and of the one-sided test of the `held_out` predictions.

    Predictions that do not even point the right way support no claim.
    """
    own = flips.loc[(flips["trait"] == trait) & (flips["claim"] == claim), "p_value"]
    if own.empty or held_out >= 0.5:
        return held_out
    return float(min(own.item() / SHARE, held_out / (1 - SHARE), 1))


def no_flips() -> pd.DataFrame:
    """Where speakers are set aside for testing, their predictions alone are tested."""
    return pd.DataFrame(columns=COLUMNS)


def _without_repeats(target: Target, sets: Sequence[Features]) -> Target:
    """Where there are only words, clips with one transcript and one truth count once."""
    if any(each.source != WORDS for each in sets):
        return target
    rows = np.hstack([target.truth, *(each.rows(target.clips) for each in sets)])
    return target[np.unique(number_transcripts(target.speakers, rows), return_index=True)[1]]


def _kernel(features: Features, clips: np.ndarray) -> np.ndarray:
    """That of `ridge`. It sees no score."""
    x = Preparer(features.blocks, Ridge.clip_sd).fit_transform(features.rows(clips))
    return np.exp(-resolve_gamma("auto", x.shape[1]) * squared_distances(x, x))


def _sample(speakers: np.ndarray, seed: int) -> np.ndarray:
    """Up to MAX_CLIPS rows: a random clip of each speaker, then a second one, and so on."""
    order = np.random.default_rng(seed).permutation(len(speakers))
    turn = pd.Series(order).groupby(speakers[order]).cumcount().to_numpy()
    return np.sort(order[np.argsort(turn, kind="stable")[:MAX_CLIPS]])
