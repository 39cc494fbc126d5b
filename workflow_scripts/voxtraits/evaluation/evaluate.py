"""The whole evaluation in one call, for a notebook."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from joblib import Parallel, delayed, parallel_config
from pydantic import ValidationError
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from voxtraits.config.checks import check_own_name
from voxtraits.config.learning import Evaluation
from voxtraits.config.messages import explain
from voxtraits.config.study import Study, merge
from voxtraits.corpus.corpus import Corpus, require_corpus
from voxtraits.errors import InputError, Problems, suggest
from voxtraits.evaluation.design import Design
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.protocol import Outcome, run_fold
from voxtraits.evaluation.result import Result
from voxtraits.evaluation.splits import Fold, make_folds
from voxtraits.evaluation.target import Target, make_targets
from voxtraits.evaluation.task import Task
from voxtraits.features.given import Given, gather_features
from voxtraits.features.table import Features
from voxtraits.names import PipelineName, slug
from voxtraits.parallel import count_cores, progress
from voxtraits.plugins import MODEL, Plugin, find


def evaluate(
    corpus: Corpus,
    features: Given = None,
    models: Any = None,
    *,
    grids: Mapping[str, Mapping[str, Any]] | None = None,
    cores: int | None = None,
    **evaluation: Any,
) -> Result:
    """Tune and test every model on every feature set, with no speaker on both sides.

    `features` is a DataFrame by clip, a feature set's name, or a list or dict of those. `models`
    has names or scikit-learn estimators, in a list or a dict, and `grids` their candidates by
    name. The other keywords are the keys under `evaluation` in a config, such as `seed`. What is
    left out comes from the corpus's config.
    """
    require_corpus(corpus)
    if not corpus.traits:
        raise InputError(f"{corpus.name} has no traits to evaluate. Name them under 'traits'.")
    cores = count_cores(corpus.cores if cores is None else cores)
    settings = _settings(corpus.study.evaluation, evaluation)
    learners = _learners(corpus.study, models, grids or {}, settings)
    for learner in learners.values():
        learner.check_serves(corpus.dataset, corpus.name)
    if "audit_models" in evaluation and not set(settings.audit_models or []) <= set(learners):
        raise InputError(f"audit_models must be among the models: {', '.join(learners)}.")
    corpus, sets = gather_features(corpus.with_evaluation(settings), features, cores)
    labelled = corpus.labelled
    targets = make_targets(corpus.traits, labelled.clips, labelled.scores, labelled.summary)
    folds = make_folds(labelled.clips, list(targets.values()), settings)
    design = Design(corpus, targets, sets, learners, folds)
    if not design.pipelines:
        raise InputError(
            "The config's model_features allow none of these models on these features."
        )
    return Result(design, _run(design, cores))


def _settings(base: Evaluation, changes: dict[str, Any]) -> Evaluation:
    if "transfer" in changes:
        raise InputError("To test on another corpus, call transfer on the result.")
    try:
        return Evaluation.model_validate(merge(base.model_dump(), changes))
    except ValidationError as error:
        raise InputError("\n".join(explain(error, Evaluation, "evaluation"))) from None


def _learners(
    study: Study, models: Any, grids: Mapping[str, Mapping[str, Any]], settings: Evaluation
) -> dict[str, Learner]:
    learners, problems = {}, Problems()
    for name, model in _named(study.models if models is None else models):
        problems += check_own_name(name)
        # Copies, since a result fits its models again, long after the caller may have edited them.
        grid = deepcopy(grids.get(name, {}))
        if not isinstance(grid, Mapping):
            raise InputError(f"The grid of '{name}' must be one dict of parameters and values.")
        if isinstance(model, str):
            plugin = replace(find(model, MODEL, study.plugins), name=name)
            grid = study.grids.get(model, {}) | dict(grid)
        else:
            plugin = Plugin.of(name, deepcopy(model))
        learners[name] = Learner.of(plugin, grid, settings, study.device)
    for name in grids:
        if name not in learners:
            problems.append(f"grids has '{name}', which is no model. {suggest(name, learners)}")
    if not learners:
        problems.append("There is no model to evaluate. Name one, as in models=['ridge'].")
    problems.raise_any()
    return learners


def _named(models: Any) -> Iterator[tuple[str, Any]]:
    """An estimator is called by its class, or a Pipeline by its last step's: svc, svc_2."""
    if isinstance(models, Mapping):
        yield from models.items()
        return
    listed = models if isinstance(models, list | tuple) else [models]
    taken = {model for model in listed if isinstance(model, str)}
    for model in listed:
        if isinstance(model, str):
            yield model, model
            continue
        last = model[-1] if isinstance(model, Pipeline) else model
        name = stem = slug((last if inspect.isclass(last) else type(last)).__name__)
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}_{number}"
        taken.add(name)
        yield name, model


def _run(design: Design, cores: int) -> dict[str, dict[PipelineName, Outcome]]:
    """Each outer fold is a job on one core, so the numbers do not depend on how many there are."""
    outer = list(design.folds)
    jobs = [
        (trait, name, fold)
        for trait in design.targets
        for name in design.pipelines
        for fold in outer
    ]
    calls = (
        delayed(_run_fold)(
            design.learners[name.model],
            design.targets[trait],
            design.features_of(name.features, trait),
            fold,
        )
        for trait, name, fold in jobs
    )
    found: dict[str, dict[PipelineName, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    with threadpool_limits(1), _backend(list(design.learners.values())):
        results = progress(Parallel(cores, return_as="generator")(calls), len(jobs), "folds")
        for (trait, name, _), outcome in zip(jobs, results, strict=True):
            found[trait][name].append(outcome)
    return {
        trait: {name: Outcome.join(folds) for name, folds in own.items()}
        for trait, own in found.items()
    }


def _backend(learners: Sequence[Learner]) -> parallel_config:
    """Processes take seconds to start, so threads serve where every model can use them."""
    if all(learner.model().threaded for learner in learners):
        return parallel_config("threading")
    return parallel_config("loky", inner_max_num_threads=1)


def _run_fold(learner: Learner, target: Target, features: Features, fold: Fold) -> Outcome:
    return run_fold(learner, Task.of(target, features), fold)
