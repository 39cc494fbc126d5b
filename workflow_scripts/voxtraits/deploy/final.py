"""From an evaluation to the saved model and its card."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from voxtraits.config.audio import Preprocess
from voxtraits.deploy.bundle import Bundle, TraitModel, answers, novelty, save_bundle
from voxtraits.deploy.locations import nearby_files
from voxtraits.deploy.manifest import Manifest, PipelineEntry, RecipeEntry, TraitEntry
from voxtraits.deploy.trust import plugin_entry
from voxtraits.errors import InputError
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.inference import ALPHA
from voxtraits.evaluation.pipeline import Pipeline, Stack
from voxtraits.evaluation.refit import Refit, Refitted
from voxtraits.evaluation.scoring import resample, score_row, score_table
from voxtraits.evaluation.sign_flips import no_flips
from voxtraits.evaluation.stacking import selected_predictions
from voxtraits.features.recipe import Recipe
from voxtraits.fingerprint import code_stamp
from voxtraits.models.wrapped import Wrapped
from voxtraits.names import SELECTED_PIPELINE, STACK, FeatureName, PipelineName
from voxtraits.plugins import Plugin
from voxtraits.report.card import model_card

# A clip is unlike the training data beyond this multiple of the training clips' 99th percentile.
NOVELTY_MARGIN = 1.2
# The training audio's usual lengths and bandwidths lie between these quantiles.
USUAL = [0.1, 0.9]
REFERENCE_QUANTILES = np.linspace(0, 1, 201)


@dataclass
class Origin:
    """What a model must know of its corpus. `names` has the traits as the user typed them."""

    dataset: str
    labelling: str | None
    names: dict[str, str]
    sample_rate: int
    preprocess: Preprocess


@dataclass
class FinalModel:
    """`own_scores` are the model's predictions for its training clips."""

    bundle: Bundle
    plugins: list[Plugin]
    card: str
    own_scores: pd.DataFrame

    def save(self, folder: Path) -> None:
        self.bundle.manifest.plugins = {p.name: plugin_entry(p, folder) for p in self.plugins}
        for name, recipe in self.bundle.recipes.items():
            self.bundle.manifest.recipes[name].nearby = nearby_files(recipe, folder)
        save_bundle(folder, self.bundle, self.card)


def kept_bandwidths(recordings: pd.DataFrame, sources: pd.DataFrame) -> pd.Series:
    return recordings["bandwidth_hz"][recordings["recording"].isin(sources["recording"])]


def final_model(
    origin: Origin,
    bandwidths: pd.Series,
    refit: Refit,
    recipes: Mapping[str, Recipe],
    labels: pd.DataFrame,
    findings: pd.DataFrame,
) -> FinalModel:
    """`refit` chooses among the pipelines that work from audio, and `recipes` has their parts."""
    bootstrap = Bootstrap(refit.clips["speaker"], refit.settings.resamples, refit.settings.seed)
    # The honest score is that of choosing among the same pipelines, inside each outer fold.
    held_out = {
        trait: {SELECTED_PIPELINE: selected_predictions(own)}
        for trait, own in refit.candidates.items()
    }
    scores = score_table(resample(held_out, refit.targets, bootstrap), no_flips())
    is_predicted = findings[findings["claim"] == "predicts"].set_index("trait")["holds"]
    models, plugins, own_scores = {}, [], []
    for fitted in refit:
        target, pipeline = fitted.task.target, fitted.pipeline
        trait = target.name
        own_plugins = [refit.learners[name.model].plugin for name in fitted.members]
        plugins += [plugin for plugin in own_plugins if not plugin.is_built_in]
        # The study's finding may rest on other features or another model.
        own = score_row(
            bootstrap, refit.candidates[trait][fitted.name].predictions, target.headline
        )
        beats_chance = bool(is_predicted[trait] and own["p_value"] < ALPHA)
        entry = _trait_entry(fitted, origin.names[trait], own_plugins, beats_chance)
        outputs = fitted.output
        reference = np.quantile(outputs, REFERENCE_QUANTILES) if outputs.ndim == 1 else np.empty(0)
        models[trait] = TraitModel(entry, pipeline, reference)
        columns = answers(entry, pipeline.output(fitted.task.x))
        clips = {"clip": target.clips, "trait": trait}
        own_scores.append(pd.DataFrame(clips | columns)[[*clips, "probability", "score", "label"]])
    parts = {part for model in models.values() for part in model.entry.features}
    used = {name: recipe for name, recipe in recipes.items() if name in parts}
    plugins += [recipe.plugin for recipe in used.values() if not recipe.plugin.is_built_in]
    kinds = {_saved_name(recipe.plugin) for recipe in used.values()}
    entries = [own for model in models.values() for own in model.entry.members or [model.entry]]
    if both := kinds & {entry.model for entry in entries}:
        raise InputError(f"A model and a feature set are both called '{min(both)}'. Rename one.")
    seconds = refit.clips["duration"].to_numpy()
    manifest = Manifest(
        dataset=origin.dataset,
        synthetic=origin.labelling == "synthetic",
        sample_rate=origin.sample_rate,
        preprocess=origin.preprocess,
        seconds=(seconds.min(), seconds.max()),
        short_seconds=np.quantile(seconds, USUAL[0], weights=seconds, method="inverted_cdf"),
        usual_seconds=np.quantile(seconds, 0.5, weights=seconds, method="inverted_cdf"),
        bandwidth_hz=bandwidths.clip(upper=origin.preprocess.max_hz).quantile(USUAL).tolist(),
        recipes={name: _recipe_entry(recipe) for name, recipe in used.items()},
        traits={trait: model.entry for trait, model in models.items()},
    )
    needs = list(dict.fromkeys(plugin.name for plugin in plugins))
    sets = {name: recipe.description for name, recipe in used.items()}
    tables = {"clips": refit.clips, "scores": scores, "findings": findings, "labels": labels}
    card = model_card(manifest, origin.labelling, needs, sets, tables)
    return FinalModel(Bundle(manifest, models, used), plugins, card, pd.concat(own_scores))


def _saved_name(plugin: Plugin) -> str:
    """A built-in is saved under its own name, whatever the user calls it."""
    return plugin.load().name if plugin.is_built_in else plugin.name


def _trait_entry(
    fitted: Refitted, name: str, plugins: list[Plugin], beats_chance: bool
) -> TraitEntry:
    """`plugins` has the model of each member."""
    whole = fitted.pipeline
    pipelines = whole.members if isinstance(whole, Stack) else [whole]
    members = list(map(_pipeline_entry, fitted.members, pipelines, plugins))
    keys = dict(members[0])
    if isinstance(whole, Stack):
        keys = {"model": STACK, "members": members, "blend": whole.blend, "readout": whole.readout}
        keys["features"] = [part for member in members for part in member.features]
    return TraitEntry(
        **keys,
        name=name,
        classes=list(fitted.task.target.classes),
        novelty_limit=NOVELTY_MARGIN * np.quantile(novelty(whole.preparer, fitted.task.x), 0.99),
        beats_chance=beats_chance,
    )


def _pipeline_entry(name: PipelineName, pipeline: Pipeline, plugin: Plugin) -> PipelineEntry:
    clip_sd, first = pipeline.preparer.clip_sd, pipeline.models[0]
    return PipelineEntry(
        features=FeatureName.parse(name.features).parts,
        model=_saved_name(plugin),
        params={} if isinstance(first, Wrapped) else first.get_params(),
        clip_sd=clip_sd if np.isfinite(clip_sd) else None,
        copies=len(pipeline.models),
        readout=pipeline.readout,
    )


def _recipe_entry(recipe: Recipe) -> RecipeEntry:
    recipe.check_storable()
    libraries = code_stamp(recipe.plugin.source).libraries
    version = ", ".join(f"{name} {number}" for name, number in libraries.items())
    return RecipeEntry(kind=_saved_name(recipe.plugin), options=recipe.options, version=version)
