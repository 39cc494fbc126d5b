"""The RBF kernel, exact from one distance matrix or approximated for large training sets."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat
from sklearn.kernel_approximation import Nystroem

from voxtraits.models.base import Grid, Model, Rows, Trial

MAX_EXACT_ROWS = 6000
LANDMARKS = 1000
CHUNK_ROWS = 2000

Gamma = PositiveFloat | Literal["auto"]
# A candidate's own parameters, its dual coefficients and intercept, and its notes.
Solution = tuple[dict[str, Any], np.ndarray, float, dict[str, bool]]


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    distances = (a @ b.T).astype(float, copy=False)
    distances *= -2
    distances += np.vecdot(a, a)[:, None]
    distances += np.vecdot(b, b)
    return np.maximum(distances, 0, out=distances)


def resolve_gamma(gamma: float | str, dimensions: int) -> float:
    return 0.25 / dimensions if gamma == "auto" else float(gamma)


class KernelModel(Model):
    """score(x) = intercept + sum over the support of dual * exp(-gamma * |x - support|^2)."""

    state: ClassVar[tuple[str, ...]] = ("support_", "dual_", "intercept_", "gamma_")
    threaded = True
    penalty: ClassVar[str]

    def approximates(self, rows: int) -> bool:
        return rows > MAX_EXACT_ROWS

    def sweep(self, train: Rows, test: np.ndarray, grid: Grid) -> Iterator[Trial]:
        distances = None
        for gamma, support, solutions in self._solve(train, grid):
            distances = squared_distances(test, support) if distances is None else distances
            kernel = np.exp(-resolve_gamma(gamma, test.shape[1]) * distances)
            for params, dual, intercept, notes in solutions:
                notes = notes | {"approximate": self.approximates(len(train))}
                yield Trial(params | {"gamma": gamma}, kernel @ dual + intercept, notes)

    def learn(self, train: Rows) -> None:
        grid = {name: [getattr(self, name)] for name in (self.penalty, "gamma")}
        gamma, support, solutions = next(self._solve(train, grid))
        _, dual, self.intercept_, _ = next(solutions)
        self.support_, self.dual_ = support[dual != 0], dual[dual != 0]
        self.gamma_ = resolve_gamma(gamma, support.shape[1])

    def margin(self, x: np.ndarray) -> np.ndarray:
        chunks = np.split(x, range(CHUNK_ROWS, len(x), CHUNK_ROWS))
        support = self.support_.astype(np.result_type(x, self.support_), copy=False)
        kernels = (np.exp(-self.gamma_ * squared_distances(chunk, support)) for chunk in chunks)
        return np.concatenate([kernel @ self.dual_ for kernel in kernels]) + self.intercept_

    def _solve(
        self, train: Rows, grid: Grid
    ) -> Iterator[tuple[Any, np.ndarray, Iterator[Solution]]]:
        """For each gamma, the support rows and the solutions along the penalty."""
        penalties = sorted(grid[self.penalty])
        exact = not self.approximates(len(train))
        distances = squared_distances(train.x, train.x) if exact else None
        for gamma in grid["gamma"]:
            value = resolve_gamma(gamma, train.x.shape[1])
            if distances is not None:
                yield (
                    gamma,
                    train.x,
                    self._solve_exact(np.exp(-value * distances), train, penalties),
                )
                continue
            mapping = Nystroem(gamma=value, n_components=LANDMARKS, random_state=0)
            linear = self._solve_linear(mapping.fit_transform(train.x), train, penalties)
            back = mapping.normalization_.T
            yield gamma, mapping.components_, ((p, back @ w, b, n) for p, w, b, n in linear)

    def _solve_exact(
        self, kernel: np.ndarray, train: Rows, path: list[float]
    ) -> Iterator[Solution]:
        raise NotImplementedError

    def _solve_linear(self, x: np.ndarray, train: Rows, path: list[float]) -> Iterator[Solution]:
        raise NotImplementedError
