"""Settings of the models and their evaluation."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt

from voxtraits.config.base import Section, Share

Value = TypeVar("Value")
Values = Annotated[
    list[Value],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: [v for i, v in enumerate(values) if v not in values[:i]]),
]
Gamma = PositiveFloat | Literal["auto"]


class RidgeGrid(Section):
    alpha: Values[PositiveFloat] = [0.1, 0.3, 1]
    """The penalty."""
    gamma: Values[Gamma] = ["auto"]
    """The RBF kernel's coefficient. `auto` is 0.25 / dimensions."""
    joint: Values[Annotated[float, Field(ge=0)]] = [0.3]
    """How far the other traits' scores correct this one's before fitting. 0 is not at all."""


class SvmGrid(Section):
    C: Values[PositiveFloat] = [0.3, 1, 3]
    """The cost of a margin violation."""
    gamma: Values[Gamma] = ["auto"]
    """As for `ridge`."""


class ForestGrid(Section):
    trees: Values[PositiveInt] = [100, 250]
    """Forest sizes."""
    depth: Values[PositiveInt | None] = [4, None]
    """Depth limits. `null` is no limit."""


class KnnGrid(Section):
    k: Values[PositiveInt] = [1, 5, 15]
    """Neighbours."""


class LogisticGrid(Section):
    C: Values[PositiveFloat] = [0.01, 0.1, 1]
    """The inverse of the penalty."""


class NetworkGrid(Section):
    epochs: Values[PositiveInt] = [500]
    """The most epochs to train."""
    patience: Values[PositiveInt] = [5]
    """Stop after this many epochs without a better validation loss."""
    learning_rate: Values[PositiveFloat] = [0.0003]
    """Adam's step size."""
    batch_size: Values[PositiveInt] = [64]
    """Rows a step."""
    dropout: Values[Annotated[float, Field(ge=0, lt=1)]] = [0.2]
    """The share of units dropped while training."""


class StackedGrid(NetworkGrid):
    epochs: Values[PositiveInt] = [30]
    """The most epochs to train each layer."""
    widths: Values[Annotated[list[PositiveInt], Field(min_length=1)]] = [[250, 100, 80, 30, 10]]
    """The layers, as a list of lists."""


class AsymmetricGrid(StackedGrid):
    epochs: Values[PositiveInt] = [500]
    """The most epochs to train each layer."""
    label_weight: Values[Annotated[float, Field(ge=0)]] = [1]
    """How many input neurons the label neuron counts for. The paper's is 1."""
    warm_up: Values[Annotated[int, Field(ge=0)]] = [10]
    """The epoch with the best J is taken from after this one."""


class Grids(Section):
    """Every combination of a model's values is a candidate for the inner folds."""

    ridge: RidgeGrid = Field(default_factory=RidgeGrid)
    svm: SvmGrid = Field(default_factory=SvmGrid)
    forest: ForestGrid = Field(default_factory=ForestGrid)
    knn: KnnGrid = Field(default_factory=KnnGrid)
    logistic: LogisticGrid = Field(default_factory=LogisticGrid)
    asymmetric_ae: AsymmetricGrid = Field(default_factory=AsymmetricGrid)
    stacked_ae: StackedGrid = Field(default_factory=StackedGrid)
    cnn: NetworkGrid = Field(default_factory=NetworkGrid)


class Reduction(Section):
    method: Literal["pca", "rfe"]
    """Principal components, or recursive feature elimination with a linear model."""
    keep: Values[Annotated[Share, Field(gt=0)]] = [0.95, 0.99]
    """Shares of the variance (`pca`) or of the features (`rfe`). The inner folds choose."""


class Splitting(Section):
    protocol: Literal["nested", "holdout"] = "nested"
    """`nested` tests every speaker once. `holdout` has one test set, as in the thesis."""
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

    @property
    def speakers_per_class(self) -> int:
        """Enough for one in every test fold and two in every training set."""
        return max(self.folds, 4) if self.protocol == "nested" else 5


class Evaluation(Splitting):
    class_weight: bool = True
    """Weigh both classes equally when fitting, as UAR does when scoring."""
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
