"""Refit the best pipelines on all speakers, to save them or to test them on another corpus."""

from dataclasses import dataclass
from pathlib import Path

from voxtraits.config.learning import Evaluation
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.deploy.final import Inputs, Origin, final_model
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.refit import Refit
from voxtraits.evaluation.transfer import Side, transfer_table
from voxtraits.features.recipe import Recipe
from voxtraits.names import PipelineName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job, check_writer
from voxtraits.workflow.stages._heard import read_sounds
from voxtraits.workflow.stages._json import pinned, pinned_recognizer
from voxtraits.workflow.stages._outcomes import read_outcomes
from voxtraits.workflow.stages._tables import read_features, read_folds, read_targets


@dataclass
class Training:
    """`methods` has the augmentations by feature set and trait."""

    traits: list[str]
    pipelines: list[PipelineName]
    learners: dict[str, Learner]
    methods: dict[str, dict[str, list[str]]]
    evaluation: Evaluation

    def refit(self, job: Job) -> Refit:
        return Refit(
            clips=read_csv(job.input(layout.CLIPS)),
            targets=read_targets(job, self.traits),
            outcomes=read_outcomes(job, self.traits, self.pipelines),
            folds=read_folds(job),
            features=lambda name, trait: read_features(job, name, self.methods[name][trait]),
            learners=self.learners,
            settings=self.evaluation,
        )


def save_model(
    job: Job, training: Training, origin: Origin, recipes: dict[str, Recipe], has_words: bool
) -> None:
    if origin.recognizer:
        origin.recognizer = pinned_recognizer(job, origin.recognizer)
    tables = (layout.RECORDINGS, layout.SOURCES, *([layout.TRANSCRIPTS] if has_words else []))
    model = final_model(
        origin,
        Inputs.of(*(read_csv(job.input(pattern)) for pattern in tables)),
        training.refit(job),
        {part: pinned(job, part, recipe) for part, recipe in recipes.items()},
        read_csv(job.input(layout.LABELS)),
        read_csv(job.input(layout.FINDINGS)),
    )
    write_csv(model.own_scores, job.output(layout.MODEL_SCORES))
    check_writer(job.run)
    model.save(job.input(layout.MODEL))


def transfer(job: Job, training: Training, folders: dict[str, Path], keep_equal: bool) -> None:
    def side(name: str) -> Side:
        sounds = read_sounds(job.input(layout.SOUNDS, dataset=name), folders[name])
        labels = read_csv(job.input(layout.LABELS, dataset=name))
        return Side(name, sounds, labels, read_targets(job, training.traits, dataset=name))

    table = transfer_table(
        training.refit(job),
        side(job["dataset"]),
        side(job["other"]),
        lambda name: read_features(job, name, dataset=job["other"]),
        keep_equal=keep_equal,
    )
    write_csv(table, job.output(layout.TRANSFER))
