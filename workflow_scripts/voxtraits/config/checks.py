"""The checks of a config that look beyond one key: names, and what they must refer to."""

import re
from collections.abc import Collection, Iterator
from typing import get_args

from voxtraits.config.audio import ENCODERS, Method
from voxtraits.config.study import Study
from voxtraits.errors import Problems, suggest
from voxtraits.names import RATING_FEATURES, SELECTED, STACK, FeatureName, slug
from voxtraits.plugins import FEATURE_SET, MODEL, READER, Plugin, built_ins, choices, find

RESERVED_DATASETS = ("", "all", "cache", "figures", "logs", "outdated", "tables", "work")


def check_names(study: Study) -> Problems:
    problems = _check_plugins(study)
    if not problems:
        problems += _check_datasets(study)
        problems += _check_models(study)
        problems += _check_feature_sets(study)
        problems += _check_traits(study)
    return problems


def check_own_name(name: str) -> Iterator[str]:
    """A name of the user's choice for a feature set or a model becomes part of paths."""
    if not re.fullmatch(r"\w+", name) or name in (
        SELECTED,
        STACK,
        "recording",
        "recognizer",
        *RATING_FEATURES,
    ):
        yield f"The name '{name}' is taken or has more than letters, digits and _. Choose another."


def _check_plugins(study: Study) -> Problems:
    problems = Problems()
    for name, reference in study.plugins.items():
        problems += check_own_name(name)
        if name in built_ins() or name in study.encoders:
            problems.append(f"The plug-in's name '{name}' is taken. Choose another.")
        with problems.collect():
            Plugin.parse(name, reference).load()
    return problems


def _check_datasets(study: Study) -> Problems:
    problems, slugs = Problems(), [slug(name) for name in study.datasets]
    for name, dataset in study.datasets.items():
        if slug(name) in RESERVED_DATASETS or slugs.count(slug(name)) > 1:
            problems.append(f"The dataset name '{name}' is taken or has no letter. Rename it.")
        if not (dataset.traits or dataset.anomaly):
            problems.append(
                f"There is nothing to do for '{name}'. Name its 'traits', or add 'anomaly: {{}}'."
            )
        with problems.collect():
            problems += [
                f"Config key datasets.{name}: the {dataset.reader} reader needs '{key}'"
                for key in find(dataset.reader, READER, study.plugins).load().needs
                if not getattr(dataset, key)
            ]
    return problems


def _check_models(study: Study) -> Problems:
    from voxtraits.evaluation.learner import Learner

    problems = Problems()
    for name in dict.fromkeys([*study.models, *study.grids, *study.model_features]):
        with problems.collect():
            plugin = find(name, MODEL, study.plugins)
            learner = Learner.of(plugin, study.grids.get(name, {}), study.evaluation)
            for title, dataset in study.datasets.items():
                sets = study.features_of(dataset, has_audio=True)
                if dataset.traits and name in study.models and study.pipelines(sets, [name]):
                    learner.check_serves(dataset, title)
    for name in study.evaluation.audit_models or []:
        if name not in study.models:
            problems.append(
                f"evaluation.audit_models has '{name}', which is not under 'models'. Add it "
                f"there, or audit one of {', '.join(study.models)}."
            )
    return problems


def _check_feature_sets(study: Study) -> Problems:
    problems, datasets = Problems(), study.datasets.values()
    tables = [name for dataset in datasets for name in dataset.feature_tables]
    for name in [*tables, *study.encoders]:
        problems += check_own_name(name)
    listed = [*study.features, *(name for dataset in datasets for name in dataset.features or [])]
    for model, names in study.model_features.items():
        if not set(names) <= set(listed):
            problems.append(f"model_features.{model} must name feature sets under 'features'.")
    problems += check_features(study, [*study.features, *study.feature_options], tables)
    for dataset in datasets:
        anomalous = (dataset.anomaly and dataset.anomaly.features) or []
        problems += [
            f"The anomaly study takes no augmented features, so remove '{name}' there."
            for name in anomalous
            if "@" in name
        ]
        own = [*(dataset.features or []), *(n for n in anomalous if n not in RATING_FEATURES)]
        problems += check_features(study, own, list(dataset.feature_tables))
    return problems


def check_features(
    study: Study, names: list[str], tables: list[str], extractors: Collection[str] = ()
) -> Problems:
    """`extractors` are the sets that a notebook has given as classes."""
    from voxtraits.features.recipe import Recipe

    problems, augmentations = Problems(), [*get_args(Method), "augmented"]
    for parts, augmentation in map(FeatureName.parse, names):
        if augmentation and augmentation not in augmentations:
            advice = suggest(augmentation, augmentations)
            problems.append(f"Unknown augmentation '{augmentation}'. {advice}")
        for part in parts:
            if part in RATING_FEATURES:
                problems.append(
                    f"'{part}' is made of the ratings, so it holds the label and cannot predict a "
                    "trait. List it alone under the dataset's anomaly.features."
                )
            elif part in tables and augmentation:
                problems.append(f"'{part}' is an imported table, so it has no audio to augment.")
            elif augmentation and study.is_text_set(part):
                problems.append(f"'{part}' is made of the words, so it has no audio to augment.")
            elif part not in [*tables, *extractors]:
                with problems.collect():
                    if study.is_feature_set(part):
                        Recipe.of(study, part)
                    else:
                        ours = set(choices(FEATURE_SET, study.plugins)) - set(ENCODERS.values())
                        advice = suggest(part, sorted({*ours, *study.encoders, *tables} - {part}))
                        problems.append(f"Unknown feature set '{part}'. {advice}")
    return problems


def _check_traits(study: Study) -> Iterator[str]:
    traits = [trait for dataset in study.datasets.values() for trait in dataset.trait_names]
    for trait in study.augment.by_trait:
        if slug(trait) not in traits:
            yield f"augment.by_trait names no trait in '{trait}'. {suggest(trait, traits)}"
    for pair in study.evaluation.transfer:
        unknown = [name for name in pair if name not in study.datasets]
        if unknown:
            yield f"evaluation.transfer: no '{unknown[0]}'. {suggest(unknown[0], study.datasets)}"
        elif not set.intersection(*(set(study.datasets[name].trait_names) for name in pair)):
            yield f"evaluation.transfer: '{pair[0]}' and '{pair[1]}' have no trait in common."
