"""The five experiments of the anomaly study."""

import pandas as pd

from voxtraits.report.catalogue import in_report
from voxtraits.report.style import Canvas, Plot, diagonal, legend

SETUP = ["features", "protocol"]


def _setup(features: str, protocol: str) -> str:
    return f"{features}\n" + ("published (LEAKS)" if protocol == "published" else "speakers apart")


def _curves(canvas: Canvas, title: str, table: pd.DataFrame, **labels: str) -> Plot:
    """A panel for each setup and a line for each detector. `labels` has x and then y."""
    (x, x_label), (y, y_label) = labels.items()
    setups = table.groupby(SETUP, sort=False)
    figure, axes = canvas.panels(
        f"{title} (± SD over draws)", len(setups), columns=4, height=2.1, sharey=True
    )
    for number, (panel, (setup, rows)) in enumerate(zip(axes, setups, strict=True)):
        for detector, line in rows.groupby("detector", sort=False):
            panel.plot(
                line[x], line[y], ".-" if len(line) < 20 else "-", label=detector, linewidth=1.2
            )
            band = (line[y] - line["sd"]).clip(0), (line[y] + line["sd"]).clip(upper=1)
            panel.fill_between(line[x], *band, alpha=0.12, linewidth=0)
        if y == "auc":
            panel.axhline(0.5, color="0.4", linestyle=":", linewidth=1, label="chance")
        elif y == "true_positive_rate":
            diagonal(panel, "chance")
        panel.set(title=_setup(*setup), ylabel="" if number % 4 else y_label)
        panel.set_xlabel(x_label if number >= len(axes) - 4 else "")
    if not axes:
        figure.text(
            0.5, 0.5, "Only for feature sets of up to 24 features, such as prosody.", ha="center"
        )
    legend(figure, 5)
    return figure, table


@in_report("anomalies", "ROC curves on the test clips.")
def anomaly_roc(canvas: Canvas, anomaly_roc: pd.DataFrame) -> Plot:
    axes = {"false_positive_rate": "False positive rate", "true_positive_rate": "Anomalies found"}
    return _curves(canvas, "ROC curves of the detectors", anomaly_roc, **axes)


@in_report("anomalies", "What anomalies in the training set cost.")
def anomaly_contamination(canvas: Canvas, anomaly_contamination: pd.DataFrame) -> Plot:
    axes = {"contamination": "Anomalies per normal clip", "auc": "Test AUC"}
    return _curves(canvas, "anomalies in the training set", anomaly_contamination, **axes)


@in_report("anomalies", "F1 at the threshold that was best on the validation set.")
def anomaly_threshold(canvas: Canvas, anomaly_threshold: pd.DataFrame) -> Plot:
    axes = {"impurity": "Anomalous share", "f1": "Test F1 (normal is positive)"}
    return _curves(canvas, "the threshold from an impure validation set", anomaly_threshold, **axes)


@in_report("anomalies", "Features are added by their AUC on the validation set.", "few_features")
def anomaly_selection(canvas: Canvas, anomaly_selection: pd.DataFrame) -> Plot:
    return _curves(
        canvas, "forward feature selection", anomaly_selection, size="Features", auc="Test AUC"
    )


@in_report("anomalies", "Scores of normal and anomalous test clips, over all draws.")
def anomaly_histograms(canvas: Canvas, anomaly_histograms: pd.DataFrame) -> Plot:
    groups = anomaly_histograms.groupby([*SETUP, "detector"], sort=False)
    figure, axes = canvas.panels(
        "anomaly scores of the test clips", len(groups), columns=4, height=1.2
    )
    for number, (panel, ((features, protocol, detector), rows)) in enumerate(
        zip(axes, groups, strict=True)
    ):
        for kind in ("normal", "anomalous"):
            panel.fill_between(
                rows["score"], rows[kind], step="mid", alpha=0.6, linewidth=0, label=kind
            )
        panel.set(yticks=[], xlabel=f"{detector} score")
        panel.set_ylabel("" if number % 4 else _setup(features, protocol), fontsize=7)
    legend(figure)
    return figure, anomaly_histograms
