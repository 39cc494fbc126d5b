"""Refit the best pipeline on all speakers, to save it or to test it on another corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from voxtraits.config.audio import Preprocess
from voxtraits.config.learning import Splitting
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.deploy.bundle import (
    NOVELTY_MARGIN,
    Manifest,
    TraitEntry,
    TraitModel,
    novelty,
    save_bundle,
)
from voxtraits.errors import InputError
from voxtraits.evaluation.inference import ALPHA, holm
from voxtraits.evaluation.metrics import Bootstrap
from voxtraits.evaluation.protocol import Tuned, predict, tune
from voxtraits.evaluation.scoring import score_row, score_table
from voxtraits.evaluation.selection import choose, follow, overall_best
from voxtraits.evaluation.splits import final_folds
from voxtraits.evaluation.task import Learner, Task
from voxtraits.features.extract import Recipe
from voxtraits.names import SELECTED, FeatureName
from voxtraits.report.card import model_card
from voxtraits.steps.features import read_features
from voxtraits.steps.files import read_json
from voxtraits.steps.selection import read_by_trait
from voxtraits.steps.tasks import read_task


@dataclass
class Refit:
    """`methods` has the augmentations by trait and feature set."""

    learners: dict[str, Learner]
    methods: dict[str, dict[str, list[str]]]
    splitting: Splitting
    resamples: int

    def each_trait(
        self, clips: Path, targets: Path, arrays: list[Path], searches: list[Path]
    ) -> Iterator[tuple[str, str, str, Task, Tuned]]:
        splitting = self.splitting.model_copy(update={"inner_splits": None})
        roles = final_folds(read_csv(clips), list(self.methods), splitting)
        for trait, tables in read_by_trait(searches).items():
            features, model = overall_best(tables)
            task = read_task(trait, features, self.methods[trait][features], clips, targets, arrays)
            yield trait, features, model, task, tune(self.learners[model], task, task.roles(roles))


def save_model(
    refit: Refit,
    dataset: str,
    labelling: str | None,
    names: dict[str, str],
    rate: int,
    preprocess: Preprocess,
    clips: Path,
    targets: Path,
    arrays: list[Path],
    searches: list[Path],
    predictions: list[Path],
    recipes: list[Path],
    confounds: list[Path],
    summary: Path,
    folder: Path,
    fitted: Path,
) -> None:
    table, tested = read_csv(clips), read_by_trait(predictions)
    # The honest score is that of choosing among the same pipelines, inside each outer fold.
    selected = {
        trait: {(SELECTED, SELECTED): follow(choose(tables), tested[trait])}
        for trait, tables in read_by_trait(searches).items()
    }
    scores = score_table(
        selected, Bootstrap(table["speaker"], refit.resamples, refit.splitting.seed)
    )
    significant = scores.query("metric == 'uar'").set_index("trait")["p_adjusted"] < ALPHA
    models, own_scores = {}, []
    for trait, features, model, task, tuned in refit.each_trait(clips, targets, arrays, searches):
        pipeline = tuned.pipeline
        entry = TraitEntry(
            name=names[trait],
            features=FeatureName.parse(features).parts,
            model=model,
            params=pipeline.model.get_params(),
            clip_sd=pipeline.preparer.clip_sd if np.isfinite(pipeline.preparer.clip_sd) else None,
            slope=pipeline.slope,
            intercept=pipeline.intercept,
            novelty_limit=NOVELTY_MARGIN * np.quantile(novelty(pipeline.preparer, task.x), 0.99),
            beats_chance=significant[trait],
        )
        models[trait] = TraitModel(
            entry, pipeline, np.quantile(tuned.margin, np.linspace(0, 1, 201))
        )
        probability = pipeline.probability(pipeline.margin(task.x))
        own_scores.append(task.clips[["clip"]].assign(trait=trait, probability=probability))
    used = {part for model in models.values() for part in model.entry.features}
    manifest = Manifest(
        dataset=dataset,
        synthetic=labelling == "synthetic",
        sample_rate=rate,
        preprocess=preprocess,
        seconds=(table["duration"].min(), table["duration"].max()),
        recipes={path.stem: read_json(path, Recipe) for path in recipes if path.stem in used},
        traits={trait: model.entry for trait, model in models.items()},
    )
    save_bundle(folder, manifest, models)
    checks = read_csv(confounds[0]) if confounds else None
    card = model_card(manifest, labelling, table, scores, checks, read_csv(summary))
    (folder / "README.md").write_text(card, encoding="utf-8")
    write_csv(pd.concat(own_scores), fitted)


def transfer(
    refit: Refit,
    pair: tuple[str, str],
    clips: Path,
    targets: Path,
    sources: Path,
    arrays: list[Path],
    searches: list[Path],
    test_clips: Path,
    test_targets: Path,
    test_sources: Path,
    test_arrays: list[Path],
    table: Path,
) -> None:
    if set(read_csv(sources)["audio"].dropna()) & set(read_csv(test_sources)["audio"]):
        raise InputError(f"evaluation.transfer: {pair[0]} and {pair[1]} share audio, which leaks.")
    tested = {path.stem: path for path in test_arrays}
    for path in arrays:
        if (
            path.stem in tested
            and read_features([path]).names != read_features([tested[path.stem]]).names
        ):
            raise InputError(
                f"evaluation.transfer: the two {path.stem} tables need the same columns."
            )
    rows = []
    for trait, features, model, _, tuned in refit.each_trait(clips, targets, arrays, searches):
        test = read_task(trait, features, [], test_clips, test_targets, test_arrays)
        predictions = predict(
            tuned.pipeline, test, np.ones(len(test.y), bool), {"repeat": 0, "fold": 0}
        )
        bootstrap = Bootstrap(predictions["speaker"], refit.resamples, refit.splitting.seed)
        names = {
            "train": pair[0],
            "test": pair[1],
            "trait": trait,
            "features": features,
            "model": model,
        }
        rows += [
            names | {"metric": m} | score_row(bootstrap, predictions, m) for m in ("uar", "auc")
        ]
    result = pd.DataFrame(rows)
    write_csv(result.assign(p_adjusted=result.groupby("metric")["p_value"].transform(holm)), table)
