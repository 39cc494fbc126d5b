"""A corpus's feature sets by name."""

import inspect
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from voxtraits.audio.copies import Copies
from voxtraits.config.checks import check_features
from voxtraits.corpus.corpus import Corpus, require_corpus
from voxtraits.errors import InputError
from voxtraits.features.extract import extract_clips, extract_texts
from voxtraits.features.frames import source_in, to_frame
from voxtraits.features.recipe import Recipe
from voxtraits.features.table import Features, by_clip, fuse
from voxtraits.names import FeatureName, slug
from voxtraits.parallel import count_cores
from voxtraits.plugins import FEATURE_SET, Plugin
from voxtraits.text.passages import clip_passages


def extract(
    corpus: Corpus, features: str | type, *, cores: int | None = None, **options: Any
) -> pd.DataFrame:
    """A row of features for each clip, indexed by clip.

    `features` is a name as in a config, such as ``egemaps`` or ``egemaps+whisper``, or your own
    `Extractor` class, which is made with the `options`.
    """
    require_corpus(corpus)
    name = features if isinstance(features, str) else _add_recipe(corpus, features, options)
    if options and isinstance(features, str):
        raise InputError(
            f"'{name}' takes its options from the corpus. Give read_corpus or from_frame the "
            "keyword `encoders` or `feature_options`."
        )
    return to_frame(name, named_features(corpus, name, count_cores(cores or corpus.cores)))


def named_features(corpus: Corpus, name: str, cores: int) -> Features:
    """With the copies that any of the traits trains on."""
    parts, study = FeatureName.parse(name).parts, corpus.study
    check_features(study, [name], list(corpus.dataset.feature_tables), corpus.recipes).raise_any()
    methods = [m for trait in corpus.traits or [""] for m in study.methods_of(name, trait)]
    found = {part: _part(corpus, part, list(dict.fromkeys(methods)), cores) for part in parts}
    # A table or the transcripts may lack some clips.
    clips = reduce(pd.Index.intersection, (own.clips for own in found.values()))
    return fuse({k: _among(own, clips, source_in(corpus, k)) for k, own in found.items()})


def recipe_of(corpus: Corpus, part: str) -> Recipe | None:
    """None for a feature set that cannot be computed from the corpus's audio or transcripts."""
    has_input = corpus.listing.has_audio or corpus.study.is_text_set(part)
    if part in corpus.dataset.feature_tables or not has_input:
        return None
    if part in corpus.recipes:
        return corpus.recipes[part]
    return Recipe.of(corpus.study, part).pinned() if corpus.study.is_feature_set(part) else None


def own_recipes(corpus: Corpus, name: str, features: Features) -> dict[str, Recipe]:
    """The recipes that give these very features, by part. Nothing if there are none."""
    recipes = {}
    for part in FeatureName.parse(name).parts:
        if (recipe := recipe_of(corpus, part)) is None:
            return {}
        if recipe.reads_text and not corpus.has_transcripts:
            return {}
        recipes[part] = recipe
    fresh = fuse({k: _extract(corpus, recipe, corpus.cores) for k, recipe in recipes.items()})
    if fresh.names != features.names:
        return {}
    spread = fresh.frame().std().fillna(0).to_numpy()
    same = np.isclose(fresh.x, features.rows(fresh.clips), atol=1e-3 * spread, equal_nan=True)
    return recipes if same.all() else {}


def _add_recipe(corpus: Corpus, extractor: Any, options: dict[str, Any]) -> str:
    if not inspect.isclass(extractor) or Plugin.of("it", extractor).kind != FEATURE_SET:
        raise InputError(
            "extract takes a feature set's name, or an Extractor class with its options as "
            "keywords, as in extract(corpus, Rhythm, window_seconds=0.05)."
        )
    stem = slug(extractor.__name__)
    if corpus.study.is_feature_set(stem) or stem in corpus.dataset.feature_tables:
        stem = f"own_{stem}"
    recipe = Recipe(Plugin.of(stem, extractor), deepcopy(options))
    recipe.check_arguments("extract")
    # With other options it is another set, so that earlier frames keep their recipe.
    name, number, pinned = stem, 1, recipe.pinned().options
    while name in corpus.recipes and repr(corpus.recipes[name].options) != repr(pinned):
        number += 1
        name = f"{stem}_{number}"
    corpus.recipes[name] = Recipe(Plugin.of(name, extractor), pinned)
    return name


def _among(features: Features, clips: pd.Index, source: str) -> Features:
    if len(clips) < len(features.clips):
        copies = {method: own.among(clips) for method, own in features.copies.items()}
        features = replace(features.among(clips), copies=copies)
    return replace(features, sources=[source])


def _part(corpus: Corpus, part: str, methods: list[str], cores: int) -> Features:
    if part in corpus.dataset.feature_tables:
        table, parts = corpus.feature_table(part), corpus.inventory.parts
        lacking = parts.loc[~parts["recording"].isin(table.index), "clip"]
        return by_clip(table, parts[~parts["clip"].isin(lacking)])
    recipe = recipe_of(corpus, part)
    if recipe is None:
        raise InputError(f"{corpus.name} has no 'file' column, so it has no audio for '{part}'.")
    study = corpus.study
    copies = {
        method: _extract(
            corpus, recipe, cores, Copies(method, study.augment, study.evaluation.seed)
        )
        for method in methods
    }
    return replace(_extract(corpus, recipe, cores), copies=copies)


def _extract(corpus: Corpus, recipe: Recipe, cores: int, copies: Copies | None = None) -> Features:
    if recipe.reads_text:
        parts = corpus.inventory.parts
        passages = clip_passages(corpus.transcripts, parts[["clip", "recording"]].to_numpy())
        cache = corpus.store if recipe.plugin.is_built_in else None
        with threadpool_limits(1):
            vectors = extract_texts(recipe, cache, list(passages.values()), cores)
        return Features(pd.Index(list(passages), dtype=str), vectors.names, vectors.x)
    batch, ids = corpus.audio(cores, decoded=recipe.measures_talk), corpus.inventory.parts["clip"]
    by_id, kept = {clip.id: clip for clip in batch.clips}, pd.Index(ids.unique())
    batch = replace(batch, clips=[by_id[name] for name in kept])
    # In a live session, a plug-in's file need not be the code that is loaded, so it is not cached.
    cached = recipe.plugin.is_built_in
    with threadpool_limits(1):
        vectors = extract_clips(
            recipe, corpus.store, batch, copies=copies, threads=cores, cached=cached
        )
    return Features(kept.repeat(copies.sizes.copies if copies else 1), vectors.names, vectors.x)
