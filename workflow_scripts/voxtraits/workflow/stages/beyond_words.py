"""Test what the sound adds to the words."""

from voxtraits.config.learning import Evaluation
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.beyond_words import beyond_words_table
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.names import PipelineName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._outcomes import read_outcomes
from voxtraits.workflow.stages._tables import read_features, read_folds, read_targets


def test(
    job: Job,
    traits: list[str],
    pipelines: list[PipelineName],
    sets: list[str],
    evaluation: Evaluation,
) -> None:
    table = beyond_words_table(
        read_targets(job, traits),
        read_outcomes(job, traits, pipelines),
        {name: read_features(job, name) for name in sets},
        read_folds(job),
        Bootstrap.of(read_csv(job.input(layout.CLIPS)), evaluation.resamples, evaluation.seed),
        evaluation,
    )
    write_csv(table, job.output(layout.BEYOND_WORDS))
