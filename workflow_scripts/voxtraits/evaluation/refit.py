"""Each trait's best pipeline, tuned and fitted on all speakers, for use on others."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from voxtraits.config.learning import Evaluation
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.pipeline import Blend, Pipeline, Stack
from voxtraits.evaluation.readout import Readout
from voxtraits.evaluation.selection import best_of_each_set, overall_best, winners
from voxtraits.evaluation.splits import Fold, Folds, final_fold
from voxtraits.evaluation.stacking import Outcomes, weigh, with_stack
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.evaluation.tuning import Tuned, tune
from voxtraits.features.table import Features
from voxtraits.models.prepare import Preparer
from voxtraits.names import STACK_PIPELINE, PipelineName


@dataclass
class Refitted:
    """`members` are a stack's pipelines, or else the one itself, each with its features' names.

    `task` has their features side by side, and `output` is held out in the inner folds.
    """

    name: PipelineName
    members: dict[PipelineName, list[str]]
    task: Task
    pipeline: Pipeline | Stack
    output: np.ndarray


@dataclass
class Refit:
    """The pipelines to choose from are those in `outcomes`, which is by trait, and their stack.

    `features` gives a feature set, by its name, with the copies that a trait trains on.
    """

    clips: pd.DataFrame
    targets: Mapping[str, Target]
    outcomes: Mapping[str, Outcomes]
    folds: Folds
    features: Callable[[str, str], Features]
    learners: Mapping[str, Learner]
    settings: Evaluation

    @cached_property
    def candidates(self) -> dict[str, Outcomes]:
        return {
            trait: with_stack(self.outcomes[trait], target, self.folds, self.settings)
            for trait, target in self.targets.items()
        }

    def __iter__(self) -> Iterator[Refitted]:
        fold = final_fold(self.clips, list(self.targets.values()), self.settings)
        for trait, target in self.targets.items():
            name = overall_best({key: own.search for key, own in self.candidates[trait].items()})
            if name == STACK_PIPELINE:
                yield self._stack(target, fold)
            else:
                yield self._single(name, target, fold)[0]

    def _single(self, name: PipelineName, target: Target, fold: Fold) -> tuple[Refitted, Tuned]:
        features = self.features(name.features, target.name)
        task = Task.of(target, features)
        tuned = tune(self.learners[name.model], task, fold.roles(target))
        return Refitted(name, {name: features.names}, task, tuned.pipeline, tuned.output), tuned

    def _stack(self, target: Target, fold: Fold) -> Refitted:
        """Of the members that get a weight."""
        merits = winners({name: own.search for name, own in self.outcomes[target.name].items()})
        fits = [self._single(name, target, fold) for name in best_of_each_set(merits)]
        inner = np.array([tuned.pipeline.readout.guess(tuned.output) for _, tuned in fits])
        validated = fits[0][1].validated
        weighing = weigh(inner, validated, fold.roles(validated))
        weights = weighing.blend.weights
        kept = list(compress(fits, weights))
        x = np.hstack([own.task.x for own, _ in kept])
        stack = Stack(
            Preparer([own.task.x.shape[1] for own, _ in kept]).fit(x),
            [tuned.pipeline for _, tuned in kept],
            Blend(list(filter(None, weights)), weighing.blend.intercept),
            Readout.fit(weighing.output, validated, regressed=True),
        )
        members = {own.name: own.members[own.name] for own, _ in kept}
        return Refitted(STACK_PIPELINE, members, Task(target, x), stack, weighing.output)
