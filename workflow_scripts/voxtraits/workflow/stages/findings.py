"""State what a dataset's tables show."""

from voxtraits.csvfile import read_csv, write_csv
from voxtraits.report.findings import findings_table
from voxtraits.report.sources import Sources
from voxtraits.workflow import layout
from voxtraits.workflow.job import Job


def state(
    job: Job, names: dict[str, str], sources: Sources, tables: list[str], transfers: list[str]
) -> None:
    table = findings_table(
        names,
        sources,
        {name: read_csv(job.input(layout.TABLES[name])) for name in tables},
        [read_csv(job.input(layout.TRANSFER, other=name)) for name in transfers],
    )
    write_csv(table, job.output(layout.FINDINGS))
