"""Draw one figure in every format, with its numbers beside it."""

from importlib import import_module

import pandas as pd

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.selection import as_one
from voxtraits.names import SELECTED_PIPELINE, PipelineName
from voxtraits.report.catalogue import ENTRIES
from voxtraits.report.style import Canvas
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job
from voxtraits.workflow.stages._tables import read_fits


def plot(
    job: Job, module: str, title: str, names: dict[str, str], networks: list[PipelineName]
) -> None:
    def read(table: str) -> pd.DataFrame:
        if table == "selected":
            return as_one(read_fits(job, layout.PREDICTIONS, names, [SELECTED_PIPELINE]))
        if table == "history":
            return as_one(read_fits(job, layout.HISTORY, names, networks))
        path = job.input(layout.TABLES[table])
        return pd.read_parquet(path) if path.suffix == ".parquet" else read_csv(path)

    import_module(module)
    entry = ENTRIES[job["figure"]]
    pattern = layout.FIGURE if "dataset" in job.wildcards else layout.BEST_FIGURE
    figure, numbers = entry.draw(Canvas(title, names), {name: read(name) for name in entry.tables})
    figure.savefig(job.output(pattern, suffix="png"))
    # The layout is the slow part, and it is the same in each format.
    figure.set_layout_engine(None)
    figure.savefig(job.output(pattern, suffix="svg"), metadata={"Date": None})
    figure.savefig(job.output(pattern, suffix="pdf"), metadata={"CreationDate": None})
    write_csv(numbers, job.output(pattern, suffix="csv"))
