"""What survey tools and openSMILE put into a table besides the data, known by their columns."""

import re

from voxtraits.corpus.tables import Table, is_number
from voxtraits.errors import InputError
from voxtraits.names import slug

# In Qualtrics's `Status`, as values and as words: previews, tests and spam.
NOT_RESPONSES = re.compile(r"^(1|2|8|9|12|17)$|preview|test|spam", re.IGNORECASE)
QUALTRICS_COLUMNS = {
    *("startdate", "enddate", "progress", "finished", "recordeddate", "responseid"),
    *("responsetype", "durationinseconds", "distributionchannel", "userlanguage"),
}
# Any table may have a few of those names.
MIN_MARKS = 5
FRAME_COLUMNS = ("frametime", "frameindex", "frame_time", "frame_index")


def as_data(table: Table) -> Table:
    for clean in (_qualtrics, _sosci, _prolific, _mturk, _opensmile):
        table = clean(table)
    if not table.lines:
        raise InputError(f"{table.path} has a header but no rows.")
    return table


def own_names(header: list[str]) -> dict[str, str]:
    """Our names for a tool's columns: openSMILE's `name` is the file."""
    is_opensmile = any("_sma" in name or name == "frametime" for name in header)
    return {"name": "file"} if is_opensmile else {}


def _has(table: Table, *titles: str) -> bool:
    """Whatever the user has mapped them to."""
    return set(titles) <= {title.lower() for title in table.titles.values()}


def _qualtrics(table: Table) -> Table:
    """Under the header come the questions' texts, and in a CSV file their ids."""
    top = list(zip(*(cells[:2] for cells in table.columns.values()), strict=True))
    has_ids = [any(cell.lower().startswith('{"importid"') for cell in row) for row in top]
    has_texts = not {"response id", "start date"}.isdisjoint(cell.lower() for cell in top[0])
    marks = sum(
        slug(title).replace("_", "") in QUALTRICS_COLUMNS for title in table.titles.values()
    )
    has_previews = "Survey Preview" in table.columns.get("status", ())
    if not (any(has_ids) or has_texts or has_previews or marks >= MIN_MARKS):
        return table
    first = has_ids.index(True) + 1 if any(has_ids) else int(has_texts)
    table = table.take(range(first, len(table.lines)))
    for name in ("status", "response_type"):
        if slug(table.title(name)) == name:
            table = _without(table, name, NOT_RESPONSES, "previews, tests or spam")
            table.columns.pop(name, None)
    return table


def _sosci(table: Table) -> Table:
    """Under the header may come the variables' descriptions."""
    if not _has(table, "case", "questnnr"):
        return table
    case = next(name for name, title in table.titles.items() if title.lower() == "case")
    return table if is_number(table.columns[case][0]) else table.take(range(1, len(table.lines)))


def _prolific(table: Table) -> Table:
    """Its `Status` is that of the payment."""
    if _has(table, "submission id", "status") or _has(
        table, "session_id", "entered_code", "status"
    ):
        table.columns.pop("status", None)
    return table


def _mturk(table: Table) -> Table:
    if not _has(table, "hitid", "workerid"):
        return table
    if "workerid" in table:
        table.columns.setdefault("rater", table.columns["workerid"])
    return _without(table, "assignmentstatus", re.compile("(?i)rejected"), "rejected assignments")


def _opensmile(table: Table) -> Table:
    """It names each file in single quotes, and adds the frame and an unused class."""
    for key in table.columns.keys() & {"file", "clip"}:
        cells = table.columns[key]
        table.columns[key] = [c[1:-1] if c[:1] == c[-1:] == "'" else c for c in cells]
    for name in FRAME_COLUMNS:
        table.columns.pop(name, None)
    if table.path.suffix.lower() == ".arff":
        table.columns.pop("class", None)
    return table


def _without(table: Table, column: str, values: re.Pattern[str], what: str) -> Table:
    kept = [row for row, cell in enumerate(table.optional(column)) if not values.search(cell)]
    if left_out := len(table.lines) - len(kept):
        table.notes.append(f"{table.path.name}: left out {left_out} {what}")
    return table.take(kept)
