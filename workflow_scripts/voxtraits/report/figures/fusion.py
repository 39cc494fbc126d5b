"""What each feature set contributes."""

import numpy as np
import pandas as pd

from voxtraits.names import SELECTED
from voxtraits.report.catalogue import in_report
from voxtraits.report.style import COLOURS, Canvas, Plot, legend

# A thinner bar has no room for its number.
MIN_LABELLED = 0.06


@in_report(
    "weights",
    "Each feature set's share of the stack's weights, averaged over the outer folds. Like sets "
    "share their weight by chance, so a small one does not show that a set predicts nothing.",
)
def weights(canvas: Canvas, weights: pd.DataFrame) -> Plot:
    shares = weights.pivot(index="trait", columns="features", values="weight").loc[[*canvas.names]]
    figure, (axes,) = canvas.panels("the stack's weights", height=0.7 + 0.3 * len(shares))
    rows, left = np.arange(len(shares)), np.zeros(len(shares))
    for number, (name, own) in enumerate(shares.items()):
        hatch = "//" * (number // len(COLOURS))
        bars = axes.barh(rows, own, 0.7, left, label=name, hatch=hatch, edgecolor="white")
        labels = [f"{share:.2f}" if share >= MIN_LABELLED else "" for share in own]
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.bar_label(bars, labels, label_type="center", bbox=box)
        left += own.to_numpy()
    axes.set_yticks(rows, list(canvas.names.values()))
    axes.set(xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5), xlabel="Share of the weights")
    legend(figure)
    return figure, weights


@in_report("words", "The words alone, the sound alone, and the pipeline selected among all.")
def beyond_words(canvas: Canvas, scores: pd.DataFrame, beyond_words: pd.DataFrame) -> Plot:
    sides = beyond_words[beyond_words["check"] != "gain"]
    selected = scores[scores["headline"] & (scores["model"] == SELECTED)]
    table = pd.concat(
        [sides.assign(pipeline=sides["check"] + " alone"), selected.assign(pipeline=SELECTED)],
        ignore_index=True,
    )
    figure, table = canvas.intervals("the words and the sound", table, "pipeline")
    legend(figure)
    return figure, table[["trait", "pipeline", "metric", "estimate", "low", "high"]]
