"""What an evaluation in a notebook is to run."""

from dataclasses import dataclass

from voxtraits.config.learning import Evaluation
from voxtraits.corpus.corpus import Corpus
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.splits import Folds
from voxtraits.evaluation.target import Target
from voxtraits.features.base import worth_explaining
from voxtraits.features.sets import recipe_of
from voxtraits.features.table import Features, split
from voxtraits.names import PipelineName
from voxtraits.report.sources import Sources


@dataclass
class Design:
    corpus: Corpus
    targets: dict[str, Target]
    features: dict[str, Features]
    learners: dict[str, Learner]
    folds: Folds

    @property
    def settings(self) -> Evaluation:
        return self.corpus.study.evaluation

    @property
    def pipelines(self) -> list[PipelineName]:
        return self.corpus.study.pipelines(self.features, self.learners)

    @property
    def sets(self) -> dict[str, Features]:
        """Those that some pipeline uses, each once whatever its copies."""
        used = {name.features.partition("@")[0]: name.features for name in self.pipelines}
        return {plain: self.features[name] for plain, name in used.items()}

    @property
    def explained(self) -> dict[str, Features]:
        """The single sets that a person can read, or else all."""
        parts = {
            k: own for name, fused in self.sets.items() for k, own in split(name, fused).items()
        }
        recipes = {part: recipe_of(self.corpus, part) for part in parts}
        declared = {part: recipe.declared if recipe else None for part, recipe in recipes.items()}
        return {part: parts[part] for part in worth_explaining(declared) or parts}

    @property
    def sources(self) -> Sources:
        singles = (pair for name, own in self.sets.items() for pair in split(name, own).items())
        return Sources({part: own.source for part, own in singles})

    def features_of(self, name: str, trait: str) -> Features:
        """With the copies that the trait trains on."""
        features = self.features[name]
        methods = [m for m in self.corpus.study.methods_of(name, trait) if m in features.copies]
        return features.with_copies(methods or features.copies)
