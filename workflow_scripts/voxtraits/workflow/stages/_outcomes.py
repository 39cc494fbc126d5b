"""The tables that training writes, read back as the library's type."""

from collections.abc import Iterable, Sequence

import pandas as pd

from voxtraits.csvfile import read_csv
from voxtraits.evaluation.protocol import Outcome
from voxtraits.evaluation.splits import PLACE
from voxtraits.names import PipelineName
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job

TABLES = {
    "predictions": layout.PREDICTIONS,
    "search": layout.SEARCH,
    "validation": layout.VALIDATION,
    "leaking": layout.LEAKING,
}


def read_outcomes(
    job: Job, traits: Iterable[str], pipelines: Sequence[PipelineName]
) -> dict[str, dict[PipelineName, Outcome]]:
    """By trait and pipeline, without the networks' histories."""

    def read(trait: str, name: PipelineName) -> Outcome:
        paths = {key: job.input(own, trait=trait, **name._asdict()) for key, own in TABLES.items()}
        tables = {key: read_csv(path) for key, path in paths.items()}
        return Outcome(**tables, history=pd.DataFrame(columns=PLACE))

    return {trait: {name: read(trait, name) for name in pipelines} for trait in traits}
