"""How the networks trained."""

import pandas as pd

from voxtraits.report.catalogue import in_report
from voxtraits.report.style import Canvas, Plot, legend


@in_report("networks", "Loss and class separation (J) on held-out training speakers.", "epochs")
def training(canvas: Canvas, history: pd.DataFrame) -> Plot:
    table = history.query("repeat == 0 and fold == 0 and depth == 1")
    table = table[table["features"] == table["features"].iloc[-1]]
    rows = [
        (model, measure)
        for model, runs in table.groupby("model", sort=False)
        for measure in ("loss", "j")
        if measure in runs and runs[measure].notna().any()
    ]
    title = f"first layer in the first fold, on {table['features'].iloc[0]}"
    count = len(canvas.names)
    figure, axes = canvas.panels(title, len(rows) * count, columns=count, height=1.2)
    for number, panel in enumerate(axes):
        (model, measure), trait = rows[number // count], list(canvas.names)[number % count]
        run = table[(table["model"] == model) & (table["trait"] == trait)]
        panel.plot(run["epoch"], run[measure], color="C0" if measure == "loss" else "C2")
        chosen = run[run["chosen"]]
        panel.plot(
            chosen["epoch"], chosen[measure], "o", color="black", markersize=4, label="chosen epoch"
        )
        panel.tick_params(labelsize=6)
        panel.locator_params("x", integer=True)
        panel.set_title(canvas.names[trait] if number < count else "")
        panel.set_xlabel("Epoch" if number >= len(axes) - count else "")
        name = "validation loss" if measure == "loss" else "validation J"
        panel.set_ylabel(f"{model}\n{name}" if number % count == 0 else "")
    legend(figure)
    return figure, table


@in_report(
    "networks",
    "An SVM on each layer's codes, on held-out training speakers. They also chose the epoch, so "
    "this is optimistic.",
    "layers",
)
def depth(canvas: Canvas, history: pd.DataFrame) -> Plot:
    layers = history[history["chosen"]].dropna(subset="uar")
    groups = layers.groupby(["trait", "features", "model", "depth"], sort=False)
    table = groups["uar"].agg(uar="mean", sd="std").reset_index()
    figure, panels = canvas.by_trait("validation UAR by depth (± SD over folds)")
    for (trait, features, model), rows in table.groupby(["trait", "features", "model"], sort=False):
        panels[trait].errorbar(
            rows["depth"],
            rows["uar"],
            rows["sd"],
            marker="o",
            markersize=3,
            linewidth=1,
            label=f"{features}, {model}",
        )
    for axes in panels.values():
        axes.axhline(0.5, color="0.4", linestyle=":", linewidth=1, label="chance")
        axes.set(xlabel="Layers", xticks=sorted(set(table["depth"])))
    figure.axes[0].set_ylabel("UAR")
    legend(figure, 3)
    return figure, table
