"""The stacked asymmetric auto-encoder of Zaferani, Teshnehlab and Vali 2021, and its baseline."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.base import TransformerMixin
from sklearn.metrics import balanced_accuracy_score

from voxtraits.citations import ZAFERANI_2021
from voxtraits.config.base import Section, Values
from voxtraits.devices import pick_device
from voxtraits.memory import require_memory
from voxtraits.models.autoencoder_layer import CLIP_SD, Layer
from voxtraits.models.base import Model, Rows
from voxtraits.models.kernel import KernelModel
from voxtraits.models.svm import Svm
from voxtraits.models.training import EarlyStopping, NetworkGrid, hold_out, tensor

SHRINKAGE = 0.5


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


def separation(codes: np.ndarray, y: np.ndarray, shrinkage: float = SHRINKAGE) -> float:
    """J = tr(S_W^-1 S_B), with S_W shrunk towards a sphere.

    The paper's det(S_B) / det(S_W) is always 0 for two classes, where S_B has rank 1.
    """
    means = np.stack([codes[y == label].mean(axis=0) for label in (0, 1)]).astype(float)
    residuals = codes - means[y]
    within = residuals.T @ residuals / len(y)
    sphere = np.eye(len(within)) * (within.trace() / len(within) + 1e-12)
    gap = means[1] - means[0]
    spread = (1 - shrinkage) * within + shrinkage * sphere
    return float(y.mean() * (1 - y.mean()) * gap @ np.linalg.solve(spread, gap))


class AsymmetricAutoencoder(TransformerMixin, Model):  # type: ignore[misc]
    """Layers are trained one by one, each with a label neuron in its untied decoder.

    A fifth of the training speakers is held out. They stop each layer, pick its epoch by J,
    and pick the depth: the first layer whose codes give an RBF SVM a UAR within one standard
    error of the best layer's.
    """

    name = "asymmetric_ae"
    Options: ClassVar[type[Section]] = AsymmetricGrid
    description = "a stacked asymmetric auto-encoder with an SVM (Zaferani et al. 2021)"
    citation = ZAFERANI_2021
    is_network = True
    offers = ("epochs", "layers")
    state = ("sizes_", "layers_", *KernelModel.state)
    clip_sd = CLIP_SD
    tied: ClassVar[bool] = False

    def __init__(
        self,
        widths: Sequence[int] = (250, 100, 80, 30, 10),
        epochs: int = 500,
        patience: int = 5,
        learning_rate: float = 0.0003,
        batch_size: int = 64,
        dropout: float = 0.2,
        label_weight: float = 1,
        warm_up: int = 10,
        balanced: bool = True,
        random_state: int = 0,
        device: str = "auto",
    ) -> None:
        self.widths = widths
        self.epochs = epochs
        self.patience = patience
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.dropout = dropout
        self.label_weight = label_weight
        self.warm_up = warm_up
        self.balanced = balanced
        self.random_state = random_state
        self.device = device

    def transform(self, X: Any) -> np.ndarray:
        """The codes at the chosen depth."""
        return self._encode(self._prepare(X))

    def history(self) -> list[dict[str, Any]]:
        return self.history_

    def learn(self, train: Rows) -> None:
        sizes = [train.x.shape[1], *self.widths]
        size = 40 * max(a * b for a, b in pairwise(sizes)) + 20 * len(train.labels) * max(sizes)
        require_memory(size + 24 * max(self.widths) ** 2, "The network", "widths or augment.copies")
        held, rng = hold_out(train, self.random_state), np.random.default_rng(self.random_state)
        self.history_: list[dict[str, Any]] = []
        x, layers, outcomes = train.x, [], []
        for depth, width in enumerate(self.widths, start=1):
            mean, sd = _moments(x[~held])
            x = ((x - mean) / sd).clip(-CLIP_SD, CLIP_SD)
            layer = Layer(
                x.shape[1],
                width,
                tied=self.tied,
                label_weight=self._weight,
                rng=rng,
                device=pick_device(self.device),
            )
            weights, bias, epochs = self._train(layer, x, train.labels, held)
            layers.append(np.concatenate([mean, sd, weights.ravel(), bias]))
            x = _softsign(x @ weights + bias)
            coded = replace(train, x=x)
            predicted = self._classifier(coded[~held]).margin(x[held]) > 0
            uar = balanced_accuracy_score(train.labels[held], predicted)
            outcomes.append((uar, coded))
            place = {"device": layer.device.type, "depth": depth, "width": width, "uar": uar}
            self.history_ += [place | row for row in epochs]
        uars = np.array([uar for uar, _ in outcomes])
        error = np.sqrt(uars.max() * (1 - uars.max()) / len(set(train.speakers[held])))
        depth = 1 + int(np.argmax(uars >= uars.max() - error))
        self.sizes_, self.layers_ = np.array(sizes[: depth + 1]), np.concatenate(layers[:depth])
        svm = self._classifier(outcomes[depth - 1][1])
        _copy_state(svm, self)

    @property
    def _weight(self) -> float:
        return self.label_weight

    def _merit(self, epoch: int, loss: float, j: float) -> float:
        return j if epoch > min(self.warm_up, self.epochs - 1) else -np.inf

    def _train(
        self, layer: Layer, inputs: np.ndarray, y: np.ndarray, held: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[dict[str, Any]]]:
        x, labels = tensor(inputs[~held], layer.device), tensor(y[~held] - 0.5, layer.device)
        x_held = tensor(inputs[held], layer.device)
        labels_held = tensor(y[held] - 0.5, layer.device)
        layer.prepare(self.learning_rate, self.batch_size, self.dropout, len(x))
        untrained, _ = layer.validate(x_held, labels_held)
        stopping, best, epochs = EarlyStopping(untrained, self.patience), -np.inf, []
        for epoch in range(1, self.epochs + 1):
            layer.train_epoch(x, labels)
            loss, codes = layer.validate(x_held, labels_held)
            stopping.improves(loss)
            j = separation(codes, y[held])
            epochs.append({"epoch": epoch, "loss": loss, "j": j})
            if (merit := self._merit(epoch, loss, j)) > best:
                best, chosen = merit, epoch
                weights, bias = layer.snapshot()
            if stopping.exhausted and np.isfinite(best):
                break
        stopping.check()
        return weights, bias, [row | {"chosen": row["epoch"] == chosen} for row in epochs]

    def _classifier(self, coded: Rows) -> Svm:
        gamma = 0.25 / (coded.x.var(axis=0).sum() + 1e-12)
        svm = Svm(gamma=gamma, balanced=self.balanced)
        svm.learn(coded)
        return svm

    def _encode(self, x: np.ndarray) -> np.ndarray:
        rest = self.layers_
        for inputs, width in pairwise(self.sizes_):
            ends = np.cumsum([inputs, inputs, inputs * width, width])
            mean, sd, weights, bias, rest = np.split(rest, ends)
            scaled = ((x - mean) / sd).clip(-CLIP_SD, CLIP_SD)
            x = _softsign(scaled @ weights.reshape(inputs, width) + bias)
        return x

    def margin(self, x: np.ndarray) -> np.ndarray:
        svm = Svm()
        _copy_state(self, svm)
        return svm.margin(self._encode(x).astype(float))


class StackedAutoencoder(AsymmetricAutoencoder):
    """The same stack with tied weights and no label neuron. It keeps the epoch of least loss."""

    name = "stacked_ae"
    Options = StackedGrid
    description = "a stacked auto-encoder with an SVM"
    tied = True

    def __init__(
        self,
        widths: Sequence[int] = (250, 100, 80, 30, 10),
        epochs: int = 30,
        patience: int = 5,
        learning_rate: float = 0.0003,
        batch_size: int = 64,
        dropout: float = 0.2,
        balanced: bool = True,
        random_state: int = 0,
        device: str = "auto",
    ) -> None:
        self.widths = widths
        self.epochs = epochs
        self.patience = patience
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.dropout = dropout
        self.balanced = balanced
        self.random_state = random_state
        self.device = device

    @property
    def _weight(self) -> float:
        return 0

    def _merit(self, epoch: int, loss: float, j: float) -> float:
        return -loss


def _copy_state(source: Model, target: Model) -> None:
    for name in KernelModel.state:
        setattr(target, name, getattr(source, name))


def _moments(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Batch normalisation with the whole training set as the batch, so it is done once."""
    return x.mean(axis=0), np.sqrt(x.var(axis=0) + 1e-5)


def _softsign(x: np.ndarray) -> np.ndarray:
    return np.asarray(x / (1 + np.abs(x)))
