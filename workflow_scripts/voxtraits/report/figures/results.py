"""How well the traits are predicted."""

import numpy as np
import pandas as pd

from voxtraits.evaluation.metrics import calibration_curve, calibration_error
from voxtraits.names import SELECTED
from voxtraits.report.style import Canvas, Plot, diagonal, legend

RATES = np.linspace(0, 1, 101)
TOP_FEATURES = 6
CHECKS = {
    "covariates": "covariates alone",
    "covariates+voice": "covariates and voice",
    "recording": "recording properties alone",
}


def uar_rows(scores: pd.DataFrame) -> pd.DataFrame:
    """With a `pipeline` column that names the feature set and the model."""
    rows = scores[scores["metric"] == "uar"]
    names = (rows["features"] + ", " + rows["model"]).where(rows["model"] != SELECTED, SELECTED)
    return rows.assign(pipeline=names)


def uar(
    canvas: Canvas, scores: pd.DataFrame, inner_scores: pd.DataFrame, labels: pd.DataFrame
) -> Plot:
    table = uar_rows(scores).merge(inner_scores.rename(columns={"mean": "inner_mean"}), how="left")
    figure, table = canvas.intervals("held-out UAR", table, "pipeline")
    axes = figure.axes[0]
    axes.plot(table["inner_mean"], table["position"], "|", color="black", label="inner folds' mean")
    if "ceiling" in labels:
        rows = np.arange(len(labels))
        axes.vlines(
            labels["ceiling"],
            rows - 0.5,
            rows + 0.5,
            "black",
            "--",
            linewidth=1,
            label="raters' ceiling",
        )
    legend(figure, 3)
    return figure, table


def confounds(canvas: Canvas, scores: pd.DataFrame, confounds: pd.DataFrame) -> Plot:
    names = confounds["check"].map(CHECKS).fillna("voice, within " + confounds["group"].astype(str))
    checks = confounds.assign(pipeline=names).query("check not in ['gain', 'sample_rate']")
    table = pd.concat(
        [uar_rows(scores).query("model == @SELECTED"), checks.dropna(subset="estimate")]
    )
    figure, table = canvas.intervals("the voice against confounds", table, "pipeline")
    legend(figure, 3)
    return figure, table[["trait", "pipeline", "estimate", "low", "high"]]


def published(canvas: Canvas, scores: pd.DataFrame, published: pd.DataFrame) -> Plot:
    theirs = published[["trait"]].assign(
        estimate=published["published"], pipeline=published["source"]
    )
    table = pd.concat([uar_rows(scores), theirs], ignore_index=True)
    figure, table = canvas.intervals(
        "ours, and published figures (without lines)", table, "pipeline"
    )
    legend(figure, 3)
    return figure, table[["trait", "pipeline", "estimate", "low", "high"]]


def audit(canvas: Canvas, audit: pd.DataFrame) -> Plot:
    protocols = {
        "speaker": "speaker folds (valid)",
        "clip": "clip folds (LEAKS)",
        "copies": "copies split at random (LEAKS)",
    }
    names = audit["features"] + ", " + audit["model"] + ": " + audit["protocol"].map(protocols)
    title = "leakage audit. Quote only the speaker folds"
    figure, table = canvas.intervals(title, audit.assign(pipeline=names), "pipeline", "uar")
    legend(figure, 2)
    return figure, table


def best(canvas: Canvas, best: pd.DataFrame) -> Plot:
    figure, table = canvas.intervals("the pipeline that the inner folds selected", best, "dataset")
    legend(figure)
    return figure, table


def roc(canvas: Canvas, predictions: pd.DataFrame) -> Plot:
    figure, panels = canvas.by_trait("ROC curves of the selected pipeline")
    tables = []
    for trait, axes in panels.items():
        curves = []
        for _, fold in predictions[predictions["trait"] == trait].groupby(["repeat", "fold"]):
            low, high = (fold.loc[fold["label"] == label, "score"].to_numpy() for label in (0, 1))
            cuts = np.quantile(low, 1 - RATES, method="inverted_cdf")
            curves.append((high > cuts[:, None]).mean(axis=1))
            axes.plot(RATES, curves[-1], color="0.75", linewidth=0.6, label="a fold")
        mean = np.mean(curves, axis=0)
        axes.plot(RATES, mean, color="C0", label="mean")
        diagonal(axes, "chance")
        axes.set_xlabel("False positive rate")
        tables.append(
            pd.DataFrame({"trait": trait, "false_positive_rate": RATES, "true_positive_rate": mean})
        )
    figure.axes[0].set_ylabel("True positive rate")
    legend(figure)
    return figure, pd.concat(tables)


def confusion(canvas: Canvas, predictions: pd.DataFrame) -> Plot:
    figure, panels = canvas.by_trait("confusions of the selected pipeline")
    for trait, axes in panels.items():
        rows = predictions[predictions["trait"] == trait]
        counts = np.bincount(2 * rows["label"] + rows["prediction"], minlength=4).reshape(2, 2)
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.6 else "black"
            axes.text(
                column,
                row,
                f"{share:.0%}\n({counts[row, column]})",
                ha="center",
                va="center",
                color=colour,
            )
        axes.set_xticks([0, 1], ["low", "high"])
        axes.set_yticks([0, 1], ["low", "high"])
        axes.set_xlabel("Predicted")
    figure.axes[0].set_ylabel("Label")
    return figure, predictions.groupby(["trait", "label", "prediction"]).size().reset_index(
        name="clips"
    )


def calibration(canvas: Canvas, predictions: pd.DataFrame) -> Plot:
    figure, panels = canvas.by_trait("held-out probabilities of the selected pipeline")
    tables = []
    for trait, axes in panels.items():
        rows = predictions[predictions["trait"] == trait]
        curve, error = calibration_curve(rows), calibration_error(rows)
        sizes = 4 + 120 * curve["clips"] / len(rows)
        axes.scatter(curve["probability"], curve["high"], sizes, label="a bin, sized by its clips")
        diagonal(axes, "perfect")
        axes.set_xlabel(f"Probability\nECE {error:.3f}")
        tables.append(curve.assign(trait=trait, ece=error))
    figure.axes[0].set_ylabel("Share that is high")
    legend(figure)
    return figure, pd.concat(tables)


def explanation(canvas: Canvas, explanation: pd.DataFrame) -> Plot:
    top = explanation.sort_values("importance", ascending=False).groupby("trait").head(TOP_FEATURES)
    figure, axes = canvas.panels(
        "the features that matter most", 2 * len(canvas.names), columns=2, height=1.3
    )
    for (trait, name), left, right in zip(canvas.names.items(), axes[::2], axes[1::2], strict=True):
        rows = top[top["trait"] == trait][::-1]
        left.barh(rows["feature"], rows["importance"], xerr=rows["sd"], error_kw={"linewidth": 0.8})
        left.set_title(name, loc="left")
        left.tick_params(axis="y", labelsize=7)
        right.barh(rows["feature"], rows["correlation"], color="C1")
        right.axvline(0, color="0.4", linewidth=0.8)
        right.set(xlim=(-1, 1), yticks=[])
    axes[-2].set_xlabel("Held-out r lost when shuffled (± SD)")
    axes[-1].set_xlabel("Rank correlation over speakers")
    return figure, top
