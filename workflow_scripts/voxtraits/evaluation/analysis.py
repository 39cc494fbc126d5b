"""The tables that derive from an evaluation's predictions."""

from collections.abc import Callable, Mapping
from functools import cached_property, wraps

import pandas as pd
from threadpoolctl import threadpool_limits

from voxtraits.evaluation.audit import audit
from voxtraits.evaluation.beyond_words import beyond_words_table
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.confounds import Voice, confound_table, recording_properties
from voxtraits.evaluation.covariates import Covariates
from voxtraits.evaluation.design import Design
from voxtraits.evaluation.explanation import explanation_table
from voxtraits.evaluation.gaps import gap_table
from voxtraits.evaluation.learning_curve import learning_curve
from voxtraits.evaluation.scoring import (
    comparison_table,
    official_table,
    resample,
    score_table,
)
from voxtraits.evaluation.selection import Tables, as_one, inner_table, selected, weights_table
from voxtraits.evaluation.sign_flips import flip_table, no_flips
from voxtraits.evaluation.stacking import Outcomes, with_stack
from voxtraits.evaluation.task import Task
from voxtraits.evaluation.validity import reliability_table, trait_matrix
from voxtraits.names import SELECTED_PIPELINE
from voxtraits.report.findings import findings_table

Making = Callable[["Analysis"], pd.DataFrame]


def _once(make: Making) -> Making:
    """The table is made once and handed out as a copy, so editing it changes no other."""

    @wraps(make)
    def get(analysis: "Analysis") -> pd.DataFrame:
        if make.__name__ not in analysis._made:
            with threadpool_limits(1):
                analysis._made[make.__name__] = make(analysis)
        return analysis._made[make.__name__].copy()

    return get


class Analysis:
    """The workflow's tables, each made when it is asked for."""

    def __init__(self, design: Design, outcomes: Mapping[str, Outcomes]) -> None:
        self._design, self._outcomes = design, outcomes
        self._made: dict[str, pd.DataFrame] = {}
        # Without any clips that a feature table lacks.
        self.corpus = design.corpus

    @property
    @_once
    def predictions(self) -> pd.DataFrame:
        """Each pipeline's held-out predictions, and those of `selected`."""
        return as_one(self._predictions)

    @property
    @_once
    def searches(self) -> pd.DataFrame:
        """Each candidate's inner scores in each outer fold."""
        return as_one(self._searches)

    @property
    @_once
    def scores(self) -> pd.DataFrame:
        """Every metric of every pipeline, with its interval and its test against chance."""
        return score_table(self._replicates, self._flips)

    @property
    @_once
    def inner_scores(self) -> pd.DataFrame:
        return inner_table(self._searches)

    @property
    @_once
    def weights(self) -> pd.DataFrame:
        """Each feature set's weight in the stack."""
        return weights_table(self._searches)

    @property
    @_once
    def comparisons(self) -> pd.DataFrame:
        """Paired differences between pipelines."""
        return comparison_table(self._replicates)

    @property
    @_once
    def confounds(self) -> pd.DataFrame:
        """What the covariates and the recordings' properties predict, and what the voice adds."""
        inventory, folds = self.corpus.inventory, self._design.folds
        properties = recording_properties(self.corpus.clips, inventory.parts, inventory.properties)
        return confound_table(
            self._voices, properties, self._covariates, folds, self._flips, self._bootstrap
        )

    @property
    @_once
    def beyond_words(self) -> pd.DataFrame:
        """What the words and the sound predict alone, and what the sound adds."""
        design = self._design
        return beyond_words_table(
            design.targets,
            self._outcomes,
            design.sets,
            design.folds,
            self._bootstrap,
            design.settings,
        )

    @property
    @_once
    def group_gaps(self) -> pd.DataFrame:
        """Differences in error and bias between the covariates' groups."""
        return gap_table(self._voices, self._covariates, self._bootstrap)

    @property
    @_once
    def official(self) -> pd.DataFrame:
        """The figures for the whole test set of a given split that leaks."""
        targets = self._design.targets
        return official_table(targets, self._chosen, self._selected("leaking"))

    @property
    @_once
    def findings(self) -> pd.DataFrame:
        """Each claim, whether it holds, and its sentence."""
        names = ["scores", "official", "comparisons", "beyond_words"]
        names += ["confounds", "group_gaps"] if self._design.settings.confounds else []
        tables = {name: getattr(self, name) for name in names} | {"labels": self.corpus.labels}
        return findings_table(self.corpus.dataset.trait_names, self._design.sources, tables)

    @property
    @_once
    def reliability(self) -> pd.DataFrame:
        """Of the labels and of the predictions, with r corrected for attenuation."""
        return reliability_table(self._chosen, self.corpus.labels, self.scores)

    @property
    @_once
    def trait_matrix(self) -> pd.DataFrame:
        """The correlation of each predicted trait with each measured one."""
        design, predictions = self._design, self._chosen
        return trait_matrix(design.targets, predictions, design.sets.values(), design.folds)

    @property
    @_once
    def learning_curve(self) -> pd.DataFrame:
        """The headline with fewer training speakers."""
        design = self._design
        targets, seed = design.targets.values(), design.settings.seed
        return learning_curve(targets, design.sets, design.folds, self._bootstrap, seed)

    @property
    def folds(self) -> pd.DataFrame:
        return self._design.folds.table.copy()

    @property
    @_once
    def explanation(self) -> pd.DataFrame:
        """Each feature's importance in the sets that a person can read, or else in all."""
        design = self._design
        targets, seed = design.targets.values(), design.settings.seed
        return explanation_table(targets, design.explained, design.folds, seed)

    @property
    @_once
    def audit(self) -> pd.DataFrame:
        """Scores under splits that leak, beside the valid one. It fits every model again."""
        design, tables = self._design, []
        models = design.settings.audit_models or design.learners
        for name in (name for name in design.pipelines if name.model in models):
            for trait, target in design.targets.items():
                task = Task.of(target, design.features_of(name.features, trait))
                learner, honest = design.learners[name.model], self._predictions[trait][name]
                tables.append(audit(learner, task, name.features, honest, design.settings))
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def _candidates(self) -> dict[str, Outcomes]:
        design = self._design
        return {
            trait: with_stack(own, design.targets[trait], design.folds, design.settings)
            for trait, own in self._outcomes.items()
        }

    @cached_property
    def _searches(self) -> dict[str, Tables]:
        return {
            trait: {name: outcome.search for name, outcome in own.items()}
            for trait, own in self._candidates.items()
        }

    @cached_property
    def _chosen(self) -> dict[str, pd.DataFrame]:
        return self._selected("predictions")

    @cached_property
    def _predictions(self) -> dict[str, Tables]:
        return {
            trait: {SELECTED_PIPELINE: self._chosen[trait]}
            | {name: outcome.predictions for name, outcome in own.items()}
            for trait, own in self._candidates.items()
        }

    @cached_property
    def _voices(self) -> list[Voice]:
        outer, inner = self._chosen, self._selected("validation")
        return [Voice(target, outer[t], inner[t]) for t, target in self._design.targets.items()]

    @cached_property
    def _covariates(self) -> Covariates:
        return Covariates.of_dataset(self.corpus.clips, self.corpus.dataset)

    @cached_property
    def _flips(self) -> pd.DataFrame:
        design, settings = self._design, self._design.settings
        if not settings.tests_everyone:
            return no_flips()
        covariates = (
            self._covariates if settings.confounds else Covariates.of(self.corpus.clips, [])
        )
        sets = list(design.sets.values())
        return flip_table(design.targets.values(), sets, covariates, settings.seed)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        settings = self._design.settings
        return Bootstrap.of(self.corpus.clips, settings.resamples, settings.seed)

    @cached_property
    def _replicates(self) -> pd.DataFrame:
        return resample(self._predictions, self._design.targets, self._bootstrap)

    def _selected(self, table: str) -> dict[str, pd.DataFrame]:
        """One of the outcomes' tables, by trait, for the pipeline that the inner folds chose."""
        return {
            trait: selected(self._searches[trait], {k: getattr(o, table) for k, o in own.items()})
            for trait, own in self._candidates.items()
        }
