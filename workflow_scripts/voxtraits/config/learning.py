"""Settings of the evaluation."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from voxtraits.config.base import Section, Share, Values
from voxtraits.names import PipelineName


class Reduction(Section):
    method: Literal["pca", "rfe"]
    """Principal components, or recursive feature elimination with a linear model."""
    keep: Values[Annotated[Share, Field(gt=0)]] = [0.95, 0.99]
    """Shares of the variance (`pca`) or of the features (`rfe`). The inner folds choose."""


class Splitting(Section):
    protocol: Literal["nested", "holdout", "given", "leave_one_out"] = "nested"
    """`nested` tests every speaker once. `holdout` has one test set, as in the thesis. `given`
    follows the column `split` or `fold`. `leave_one_out` has a fold for each speaker."""
    folds: int = Field(5, ge=2, le=100)
    """Outer folds for `nested`."""
    test_share: float = Field(0.2, ge=0.05, le=0.5)
    """The test set for `holdout`."""
    inner_folds: int = Field(5, ge=2, le=100)
    """Folds of the search inside each training set."""
    inner_splits: PositiveInt | None = None
    """Validate on only this many of the inner folds, to save time. Default: all."""
    repeats: int = Field(1, ge=1, le=100)
    """Repeat the whole evaluation with other folds."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds folds, models, copies and resampling."""

    @model_validator(mode="after")
    def _repeats_differ(self) -> Self:
        if self.repeats > 1 and self.protocol in ("given", "leave_one_out"):
            raise ValueError(f"{self.protocol} has the same folds each time, so remove 'repeats'")
        return self

    @property
    def speakers_per_class(self) -> int:
        """Enough for two in every training set, and one in every test set that is drawn."""
        return {"nested": max(self.folds, 4), "holdout": 5}.get(self.protocol, 4)

    @property
    def tests_everyone(self) -> bool:
        """Otherwise some speakers are set aside, and the claims must rest on those alone."""
        return self.protocol in ("nested", "leave_one_out")


class Evaluation(Splitting):
    criterion: Literal["score", "uar"] = "score"
    """What choices and findings rest on where a trait has both a score and classes."""
    stack: bool = True
    """With several feature sets, `selected` also considers a weighted sum of their predictions."""
    class_weight: bool = True
    """Weigh the classes equally when fitting, as UAR does when scoring."""
    reduce: Reduction | None = None
    """Reduce the features inside each training fold."""
    resamples: int = Field(1000, ge=100, le=100_000)
    """Bootstrap replicates."""
    confounds: bool = True
    """Check covariates and recording properties."""
    audit: bool = False
    """Also score under leaking splits, to show how much they inflate."""
    audit_models: list[str] | None = None
    """The models to audit. Default: all."""
    transfer: list[tuple[str, str]] = []
    """Pairs of datasets, `[[train, test]]`, with different speakers and some traits in common."""

    def stacks(self, pipelines: Iterable[PipelineName]) -> bool:
        return self.stack and len({name.features for name in pipelines}) > 1
