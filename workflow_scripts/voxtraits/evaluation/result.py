"""What an evaluation found: its tables, figures and model."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from threadpoolctl import threadpool_limits

from voxtraits.audio.copies import example
from voxtraits.corpus.corpus import Corpus, require_corpus
from voxtraits.deploy.bundle import check_destination
from voxtraits.deploy.final import Inputs, Origin, final_model
from voxtraits.errors import InputError, suggest
from voxtraits.evaluation.analysis import Analysis
from voxtraits.evaluation.refit import Refit
from voxtraits.evaluation.scoring import (
    published_table,
)
from voxtraits.evaluation.selection import as_one
from voxtraits.evaluation.target import make_targets
from voxtraits.evaluation.transfer import Side, transfer_table
from voxtraits.features.given import Given, gather_features
from voxtraits.features.sets import own_recipes
from voxtraits.names import SELECTED_PIPELINE, SPLIT_COLUMNS, listing
from voxtraits.report.findings import summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Analysis):
    """From `evaluate`. Every table, figure and saved model derives from its predictions."""

    def plot(self, name: str | None = None) -> "Figure":
        """One of the report's figures, such as ``headline``, ``scatter`` or ``confounds``."""
        from voxtraits.report.catalogue import catalogue
        from voxtraits.report.style import Canvas

        available = self._available()
        entries = {key: entry for key, entry in catalogue().items() if entry.needs <= available}
        name = name or ("headline" if "headline" in entries else "uar")
        if name not in entries:
            raise InputError(f"This result has no figure '{name}'. {suggest(name, entries)}")
        dataset = self.corpus.dataset
        canvas = Canvas(dataset.title(self.corpus.name), dataset.trait_names)
        tables = {table: self._table(table) for table in entries[name].tables}
        return entries[name].draw(canvas, tables)[0]

    def save_model(self, folder: str | Path) -> None:
        """Refit each trait's best pipeline that needs no table on all speakers, and save it."""
        check_destination(Path(folder))
        corpus, dataset, features = self.corpus, self.corpus.dataset, self._design.features
        used = dict.fromkeys(name.features for name in self._design.pipelines)
        usable = {n: own for n in used if (own := own_recipes(corpus, n, features[n]))}
        if not usable:
            raise InputError(
                "A saved model computes its features from audio or transcripts, and none of these "
                "are what a feature set gives for this corpus. Evaluate a frame from `extract` "
                "with its name, values and columns unchanged. For your own features, write an "
                "Extractor."
            )
        if others := [name for name in used if name not in usable]:
            message = f"The saved model cannot use {listing(others)}: it takes no tables."
            warnings.warn(message, stacklevel=2)
        recipes = {part: recipe for own in usable.values() for part, recipe in own.items()}
        has_words = any(recipe.reads_text for recipe in recipes.values())
        origin = Origin(
            dataset=corpus.name,
            labelling=dataset.labelling,
            names=dataset.trait_names,
            sample_rate=corpus.study.sample_rate,
            preprocess=dataset.preprocess,
            language=dataset.language,
            recognizer=corpus.recognizer if has_words else None,
        )
        refit, heard = self._refit(list(usable), corpus.traits), corpus.inventory
        inputs = Inputs.of(heard.properties, heard.parts, corpus.transcripts if has_words else None)
        with threadpool_limits(1):
            model = final_model(origin, inputs, refit, recipes, corpus.labels, self.findings)
        model.save(Path(folder))

    def transfer(self, corpus: Corpus, features: Given = None) -> pd.DataFrame:
        """Refit on all of this corpus, and test on another with features of the same names."""
        given = list(self._design.features) if features is None else features
        require_corpus(corpus)
        settings = self._design.settings
        if corpus.annotations.columns.keys().isdisjoint(SPLIT_COLUMNS):
            # All of it is tested, so it needs no split of its own.
            settings = settings.model_copy(update={"protocol": "nested"})
        other = corpus.with_evaluation(settings)
        other.recipes = self.corpus.recipes | corpus.recipes
        other, sets = gather_features(other, given, corpus.cores)
        shared = [name.features for name in self._design.pipelines if name.features in sets]
        traits = [trait for trait in self.corpus.traits if trait in other.traits]
        if not (shared and traits):
            raise InputError("The two corpora need a trait and a feature set's name in common.")
        train, test = (
            Side(
                c.name,
                c.inventory.sounds,
                c.labels,
                make_targets(traits, c.clips, c.targets, c.labels),
            )
            for c in (self.corpus, other)
        )
        with threadpool_limits(1):
            refit, keep = self._refit(shared, traits), other.dataset.equal_rows == "keep"
            return transfer_table(refit, train, test, sets.__getitem__, keep_equal=keep)

    def __repr__(self) -> str:
        lines = [f"{self.corpus.name}: {self._describe()}", *summary(self.findings)]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from voxtraits.report.page import fill

        dataset = self.corpus.dataset
        return fill(
            "result.html",
            title=dataset.title(self.corpus.name),
            description=self._describe(),
            findings=self.findings,
            scores=self.scores,
            names=dataset.trait_names,
        )

    def _refit(self, features: list[str], traits: list[str]) -> Refit:
        design = self._design
        outcomes = {
            trait: {k: own for k, own in self._outcomes[trait].items() if k.features in features}
            for trait in traits
        }
        return Refit(
            clips=self.corpus.clips,
            targets={trait: design.targets[trait] for trait in traits},
            outcomes=outcomes,
            folds=design.folds,
            features=design.features_of,
            learners=design.learners,
            settings=design.settings,
        )

    def _available(self) -> set[str]:
        """The tables, and all else that figures can need."""
        design, has_audio = self._design, self.corpus.listing.has_audio
        offers = self.corpus.dataset.offers
        has_copies = any("@" in name for name in design.features)
        optional = {
            "audio": has_audio,
            "talk": has_audio and self.corpus.dataset.finds_talk(self.corpus.listing.recordings),
            "copies": has_copies,
            "example": has_audio and has_copies,
            "weights": design.settings.stacks(design.pipelines),
            "beyond_words": design.sources.has_both,
            "several_traits": len(design.targets) > 1,
            "published": self.corpus.dataset.published and "classes" in offers,
        }
        return {
            *("clips", "targets", "labels", "recordings", "folds", "selected", "history"),
            *("scores", "inner_scores", "comparisons", "confounds", "findings", "audit"),
            *("explanation", "trait_matrix", "learning_curve", "turns", "sources", *offers),
            *(name for name, present in optional.items() if present),
            *(name for learner in design.learners.values() for name in learner.model().offers),
        }

    def _table(self, name: str) -> pd.DataFrame:
        corpus = self.corpus
        match name:
            case "clips" | "targets" | "labels" | "turns" | "sources":
                return getattr(corpus, name)
            case "recordings":
                return corpus.inventory.properties
            case "selected":
                return self.predictions[self.predictions["model"] == SELECTED_PIPELINE.model]
            case "history":
                return as_one(
                    {
                        trait: {key: o.history for key, o in own.items() if len(o.history)}
                        for trait, own in self._outcomes.items()
                    }
                )
            case "published":
                return published_table(self.scores, corpus.dataset.published)
            case "example":
                audio, seed = corpus.audio().clips[0].audio, self._design.settings.seed
                return pd.DataFrame(example(corpus.store, audio, corpus.study.augment, seed))
        return getattr(self, name)

    def _describe(self) -> str:
        design, clips = self._design, self.corpus.clips
        text = f"{listing(design.learners)} on {listing(design.features)}, "
        text += f"{len(clips)} clips of {clips['speaker'].nunique()} speakers."
        if left_out := self.corpus.excluded["file"].nunique():
            text += f" Left out, whole or in part: {left_out} (see result.corpus.excluded)."
        return text
