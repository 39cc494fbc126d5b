"""The learning curve over speakers."""

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.learning_curve import learning_curve
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._tables import read_features, read_folds, read_targets


def trace_learning(job: Job, traits: list[str], sets: list[str], resamples: int, seed: int) -> None:
    table = learning_curve(
        read_targets(job, traits).values(),
        {name: read_features(job, name) for name in sets},
        read_folds(job),
        Bootstrap.of(read_csv(job.input(layout.CLIPS)), resamples, seed),
        seed,
    )
    write_csv(table, job.output(layout.LEARNING_CURVE))
