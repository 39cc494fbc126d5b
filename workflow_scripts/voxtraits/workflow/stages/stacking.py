"""Stack the feature sets' predictions, for one trait."""

from voxtraits.csvfile import write_csv
from voxtraits.evaluation.stacking import stack_outcomes
from voxtraits.names import PipelineName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._outcomes import TABLES, read_outcomes
from voxtraits.workflow.stages._tables import read_folds, read_targets


def stack(job: Job, pipelines: list[PipelineName]) -> None:
    trait = job["trait"]
    outcomes = read_outcomes(job, [trait], pipelines)[trait]
    stacked = stack_outcomes(outcomes, read_targets(job, [trait])[trait], read_folds(job))
    for table, pattern in TABLES.items():
        write_csv(getattr(stacked, table), job.output(layout.stacked(pattern)))
