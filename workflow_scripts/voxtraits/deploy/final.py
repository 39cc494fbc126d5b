"""From an evaluation to the saved model and its card."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxtraits.config.audio import Preprocess
from voxtraits.config.text import TURNS, RecognizerSettings
from voxtraits.deploy.bundle import Bundle, TraitModel, answers, novelty, save_bundle
from voxtraits.deploy.locations import nearby_files
from voxtraits.deploy.manifest import (
    RECOGNIZER,
    Manifest,
    PipelineEntry,
    RecipeEntry,
    TextEntry,
    TraitEntry,
)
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
    language: str | None
    recognizer: RecognizerSettings | None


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
            self.bundle.manifest.recipes[name].nearby = nearby_files(recipe.files, folder)
        text = self.bundle.manifest.text
        if text and text.recognizer and os.path.isabs(model := text.recognizer.options["model"]):
            text.recognizer.nearby = nearby_files({"model": Path(model)}, folder)
        save_bundle(folder, self.bundle, self.card)


@dataclass
class Inputs:
    """Of the recordings that were kept: their `bandwidths`, and their transcripts' `words` and
    `sources`."""

    bandwidths: pd.Series
    words: pd.Series
    sources: set[str]

    @classmethod
    def of(
        cls,
        recordings: pd.DataFrame,
        sources: pd.DataFrame,
        transcripts: pd.DataFrame | None = None,
    ) -> "Inputs":
        table = recordings.set_index("recording").reindex(columns=["bandwidth_hz"])
        for column in ("words", "source"):
            table[column] = np.nan if transcripts is None else transcripts.set_index("clip")[column]
        kept = table[table.index.isin(sources["recording"])]
        return cls(kept["bandwidth_hz"].dropna(), kept["words"].dropna(), set(kept["source"]))


def final_model(
    origin: Origin,
    inputs: Inputs,
    refit: Refit,
    recipes: Mapping[str, Recipe],
    labels: pd.DataFrame,
    findings: pd.DataFrame,
) -> FinalModel:
    """`refit` chooses among the pipelines that need no table, and `recipes` has their parts."""
    bootstrap = Bootstrap.of(refit.clips, refit.settings.resamples, refit.settings.seed)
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
    manifest = Manifest(
        dataset=origin.dataset,
        synthetic=origin.labelling == "synthetic",
        sample_rate=origin.sample_rate,
        preprocess=origin.preprocess,
        **_usual_audio(refit.clips["duration"], inputs.bandwidths, origin.preprocess),
        recipes={name: _recipe_entry(recipe) for name, recipe in used.items()},
        traits={trait: model.entry for trait, model in models.items()},
        text=_text_entry(origin, inputs) if any(own.reads_text for own in used.values()) else None,
    )
    needs = list(dict.fromkeys(plugin.name for plugin in plugins))
    tables = {"clips": refit.clips, "scores": scores, "findings": findings, "labels": labels}
    card = model_card(manifest, origin.labelling, needs, used, tables)
    return FinalModel(Bundle(manifest, models, used), plugins, card, pd.concat(own_scores))


def _usual_audio(seconds: pd.Series, bandwidths: pd.Series, chain: Preprocess) -> dict[str, Any]:
    if bandwidths.empty:
        return {"seconds": (0, 0), "short_seconds": 0, "usual_seconds": 0, "bandwidth_hz": None}
    short, usual = np.quantile(seconds, [USUAL[0], 0.5], weights=seconds, method="inverted_cdf")
    return {
        "seconds": (seconds.min(), seconds.max()),
        "short_seconds": short,
        "usual_seconds": usual,
        "bandwidth_hz": bandwidths.clip(upper=chain.max_hz).quantile(USUAL).tolist(),
    }


def _text_entry(origin: Origin, inputs: Inputs) -> TextEntry:
    entry = None
    if origin.recognizer:
        entry = RecipeEntry(kind=RECOGNIZER, options=origin.recognizer.model_dump(mode="json"))
    fewest = inputs.words[inputs.words > 0].min()
    return TextEntry(
        language=origin.language,
        fewest_words=fewest,
        recognizer=entry,
        reads_turns=TURNS in inputs.sources,
    )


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
