"""Who spoke when, and what was kept."""

import numpy as np
import pandas as pd

from voxtraits.report.catalogue import in_report
from voxtraits.report.style import COLOURS, Canvas, Plot, legend

RECORDINGS, MAX_SECONDS, NAME_CHARACTERS = 8, 120, 32
# Each kind of stretch with its colour, and the top and the height of its bars within a row.
KINDS = {
    "participant, or the main voice": (COLOURS[0], -0.38, 0.26),
    "others": (COLOURS[1], -0.12, 0.26),
    "kept": ("0.25", 0.2, 0.12),
}


@in_report(
    "recordings",
    f"Who spoke when in up to {RECORDINGS} recordings, from the most to the least of other voices, "
    f"and what was kept. Up to {MAX_SECONDS} s of each are shown.",
    "talk",
)
def talk(canvas: Canvas, turns: pd.DataFrame, sources: pd.DataFrame) -> Plot:
    own, others, kept = KINDS
    spoken = turns.assign(kind=turns["is_participant"].map({True: own, False: others}))
    table = pd.concat([spoken, sources.assign(kind=kept)], ignore_index=True)
    table = table[["recording", "kind", "start", "end"]]
    names = _sample(table, others)
    table = table[table["recording"].isin(names)]
    origin = table.groupby("recording")["start"].transform("min")
    table = table.assign(offset=table["start"] - origin).query(f"offset < {MAX_SECONDS}")
    figure, (axes,) = canvas.panels("who spoke when", height=0.6 + 0.38 * len(names))
    for kind, (colour, top, height) in KINDS.items():
        rows = table[table["kind"] == kind]
        if len(rows):
            places, seconds = rows["recording"].map(names.index) + top, rows["end"] - rows["start"]
            axes.barh(
                places, seconds, height, rows["offset"], align="edge", color=colour, label=kind
            )
    labels = [n if len(n) <= NAME_CHARACTERS else f"…{n[1 - NAME_CHARACTERS :]}" for n in names]
    axes.set_yticks(range(len(names)), labels)
    axes.set_xlim(0, min(axes.get_xlim()[1], MAX_SECONDS))
    axes.set(xlabel="Time from the first speech or kept sound (s)", ylim=(len(names) - 0.5, -0.5))
    legend(figure)
    return figure, table.drop(columns="offset")


def _sample(table: pd.DataFrame, others: str) -> list[str]:
    theirs = (table["end"] - table["start"]) * (table["kind"] == others)
    ranked = theirs.groupby(table["recording"], sort=False).sum()
    ranked = ranked.sort_values(ascending=False, kind="stable")
    places = np.linspace(0, len(ranked) - 1, min(RECORDINGS, len(ranked))).round().astype(int)
    return list(ranked.index[places])
