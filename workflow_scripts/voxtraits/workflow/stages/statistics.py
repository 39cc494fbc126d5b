"""Resample a dataset's predictions, and test them."""

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.scoring import (
    comparison_table,
    official_table,
    published_table,
    resample,
    score_table,
)
from voxtraits.evaluation.selection import inner_table, weights_table
from voxtraits.evaluation.sign_flips import no_flips
from voxtraits.names import SELECTED_PIPELINE, PipelineName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._tables import read_fits, read_selected, read_targets


def bootstrap(
    job: Job, traits: list[str], pipelines: list[PipelineName], resamples: int, seed: int
) -> None:
    predictions = read_fits(job, layout.PREDICTIONS, traits, [SELECTED_PIPELINE, *pipelines])
    draws = Bootstrap.of(read_csv(job.input(layout.CLIPS)), resamples, seed)
    replicates = resample(predictions, read_targets(job, traits), draws)
    replicates.to_parquet(job.output(layout.REPLICATES))


def test(job: Job, traits: list[str], pipelines: list[PipelineName], flipped: bool) -> None:
    replicates = pd.read_parquet(job.input(layout.REPLICATES))
    searches = read_fits(job, layout.SEARCH, traits, pipelines)
    flips = read_csv(job.input(layout.SIGN_FLIPS)) if flipped else no_flips()
    write_csv(score_table(replicates, flips), job.output(layout.SCORES))
    write_csv(comparison_table(replicates), job.output(layout.COMPARISONS))
    write_csv(inner_table(searches), job.output(layout.INNER_SCORES))
    write_csv(weights_table(searches), job.output(layout.WEIGHTS))


def score_official(job: Job, traits: list[str]) -> None:
    unseen, seen = (read_selected(job, p, traits) for p in (layout.PREDICTIONS, layout.LEAKING))
    write_csv(official_table(read_targets(job, traits), unseen, seen), job.output(layout.OFFICIAL))


def compare_published(job: Job, figures: dict[str, dict[str, float]]) -> None:
    table = published_table(read_csv(job.input(layout.SCORES)), figures)
    write_csv(table, job.output(layout.PUBLISHED))
