"""A model, with what the inner folds choose from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sklearn.base import clone

from voxtraits.config.base import Values
from voxtraits.config.dataset import Dataset
from voxtraits.config.learning import Evaluation, Reduction
from voxtraits.config.messages import explain
from voxtraits.errors import InputError, Problems, suggest
from voxtraits.models.base import Model
from voxtraits.plugins import Plugin


@dataclass
class Learner:
    plugin: Plugin
    grid: dict[str, list[Any]]
    class_weight: bool = True
    reduce: Reduction | None = None
    seed: int = 0
    device: str = "auto"

    @classmethod
    def of(
        cls, plugin: Plugin, grid: Mapping[str, Any], settings: Evaluation, device: str = "auto"
    ) -> "Learner":
        """`grid` is the user's. It is checked, and completed with the model's own."""
        learner = cls(plugin, {}, settings.class_weight, settings.reduce, settings.seed)
        if learner.model().is_network:
            learner.device = device
        grid = {key: _listed(values) for key, values in grid.items()}
        estimator = plugin.make()
        if isinstance(estimator, Model):
            learner.grid = _model_grid(plugin, estimator, grid)
        else:
            learner.grid = _estimator_grid(plugin.name, estimator, grid)
        return learner

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def description(self) -> str:
        estimator = self.plugin.make()
        shown = re.sub(r" at 0x\w+", "", " ".join(repr(estimator).split()))
        grid = (f"{key} {' or '.join(map(str, values))}" for key, values in self.grid.items())
        text = f"{self.name}, {getattr(estimator, 'description', '') or shown}"
        return f"{text} ({', '.join(grid)})" if self.grid else text

    @property
    def citation(self) -> str:
        return getattr(self.plugin.make(), "citation", "")

    def check_serves(self, dataset: Dataset, name: str) -> None:
        if "classes" not in dataset.offers and "score" not in self.model().learns:
            raise InputError(
                f"The model '{self.name}' only classifies, and {name} has scores without classes "
                "('labels: none'). Use ridge, svm, forest, knn or a regressor, or a label rule."
            )

    def model(self) -> Model:
        """A new, unfitted one."""
        try:
            estimator = clone(self.plugin.make())
        except TypeError as error:
            raise InputError(f"The model '{self.name}' cannot be made: {error}") from error
        model = estimator if isinstance(estimator, Model) else self._wrap(estimator)
        shared: dict[str, Any] = {"balanced": self.class_weight, "random_state": self.seed}
        if model.is_network:
            shared["device"] = self.device
        own = model.get_params(deep=False)
        return model.set_params(**{key: value for key, value in shared.items() if key in own})

    def _wrap(self, estimator: Any) -> Model:
        from voxtraits.models.wrapped import Wrapped

        if not Wrapped.accepts(estimator):
            raise InputError(
                f"The model '{self.name}' must be a scikit-learn classifier or regressor, or a "
                "Pipeline that ends in one."
            )
        return Wrapped(estimator, tuned=tuple(self.grid))


def _model_grid(plugin: Plugin, model: Model, grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """A model that is given as an object keeps its own values, where the grid names no others."""
    is_object = plugin.load() is model
    own = {key: [getattr(model, key)] for key in model.Options.model_fields if is_object}
    try:
        return model.Options.model_validate(own | dict(grid)).model_dump()
    except ValidationError as error:
        raise InputError("\n".join(explain(error, model.Options, f"grids.{plugin.name}"))) from None


def _estimator_grid(name: str, estimator: Any, grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """An estimator may bring its default candidates as the attribute `grid`."""
    known, checked, problems = estimator.get_params(), {}, Problems()
    for key, values in (getattr(estimator, "grid", {}) | dict(grid)).items():
        place = f"Config key grids.{name}.{key}"
        listed = _listed(values)
        if key not in known:
            problems.append(f"{place}: unknown key. {suggest(key, known)}")
        elif listed == []:
            problems.append(f"{place}: give at least one value.")
        else:
            checked[key] = list(map(_number, TypeAdapter(Values[Any]).validate_python(listed)))
    problems.raise_any()
    return checked


def _listed(values: Any) -> Any:
    """An array or a range as a list."""
    if isinstance(values, range):
        return list(values)
    return values.tolist() if hasattr(values, "tolist") else values


def _number(value: Any) -> Any:
    """YAML reads 1e-3 as text."""
    is_number = isinstance(value, str) and re.fullmatch(r"[+-]?[\d.]+[eE][+-]?\d+", value)
    return float(value) if is_number else value
