"""How well the traits are predicted."""

import numpy as np
import pandas as pd

from voxtraits.corpus.labelled import class_counts
from voxtraits.names import SELECTED, STACK
from voxtraits.report.catalogue import in_report
from voxtraits.report.style import Canvas, Plot, legend

CHECKS = {
    "covariates": "covariates alone",
    "covariates+voice": "covariates and selected",
    "recording": "recording properties alone",
}
SHOWN = ["trait", "pipeline", "metric", "estimate", "low", "high"]
EVERY_PIPELINE = "The highest of many test scores is too high, so quote the selected pipeline."


def with_pipelines(rows: pd.DataFrame) -> pd.DataFrame:
    """With a `pipeline` column that names the feature set and the model."""
    names = rows["features"] + ", " + rows["model"]
    names = names.mask(rows["model"].isin([SELECTED, STACK]), rows["model"])
    return rows.assign(pipeline=names)


def uar_rows(scores: pd.DataFrame) -> pd.DataFrame:
    return with_pipelines(scores[scores["metric"] == "uar"])


@in_report("results", f"What the findings rest on. {EVERY_PIPELINE}", "score")
def headline(
    canvas: Canvas, scores: pd.DataFrame, inner_scores: pd.DataFrame, labels: pd.DataFrame
) -> Plot:
    table = with_pipelines(scores[scores["headline"]]).merge(inner_scores, how="left")
    is_uar, known = table["metric"] == "uar", labels.reindex(columns=["icc", "ceiling"])
    inner = table.reindex(columns=["pearson", "mean"])
    table["inner_mean"] = inner["mean"].where(is_uar, inner["pearson"])
    ceilings = known["ceiling"].where(labels["headline"] == "uar", known["icc"].clip(0) ** 0.5)
    return _every_pipeline(canvas, "every pipeline on held-out speakers", table, ceilings)


@in_report("results", f"The traits as classes. {EVERY_PIPELINE}", "classes")
def uar(
    canvas: Canvas, scores: pd.DataFrame, inner_scores: pd.DataFrame, labels: pd.DataFrame
) -> Plot:
    table = uar_rows(scores).merge(inner_scores.rename(columns={"mean": "inner_mean"}), how="left")
    of_two = [len(counts) == 2 for counts in class_counts(labels).values()]
    ceilings = labels.reindex(columns=["ceiling"])["ceiling"].where(of_two)
    return _every_pipeline(canvas, "held-out UAR", table, ceilings)


@in_report(
    "confounds",
    "What can be predicted without the features, and how the selected pipeline does in each group.",
)
def confounds(canvas: Canvas, scores: pd.DataFrame, confounds: pd.DataFrame) -> Plot:
    names = (
        confounds["check"].map(CHECKS).fillna("selected, within " + confounds["group"].astype(str))
    )
    checks = confounds.assign(pipeline=names).query("check not in ['gain', 'sample_rate']")
    selected = with_pipelines(scores.query("headline and model == @SELECTED"))
    table = pd.concat([selected, checks.dropna(subset="estimate")], ignore_index=True)
    figure, table = canvas.intervals("the selected pipeline against confounds", table, "pipeline")
    legend(figure, 3)
    return figure, table[SHOWN]


@in_report(
    "published",
    "Published figures come from other splits, and some were picked by their test score.",
)
def published(canvas: Canvas, scores: pd.DataFrame, published: pd.DataFrame) -> Plot:
    theirs = published[["trait"]].assign(
        estimate=published["published"], pipeline=published["source"]
    )
    table = pd.concat([uar_rows(scores), theirs], ignore_index=True)
    figure, table = canvas.intervals(
        "ours, and published figures (without lines)", table, "pipeline"
    )
    legend(figure, 3)
    return figure, table[SHOWN]


@in_report("audit", "The same models under valid and leaking splits.")
def audit(canvas: Canvas, audit: pd.DataFrame) -> Plot:
    protocols = {
        "speaker": "speaker folds (valid)",
        "clip": "clip folds (LEAKS)",
        "copies": "copies split at random (LEAKS)",
    }
    names = audit["features"] + ", " + audit["model"] + ": " + audit["protocol"].map(protocols)
    title = "leakage audit. Quote only the speaker folds"
    figure, table = canvas.intervals(title, audit.assign(pipeline=names), "pipeline")
    legend(figure, 2)
    return figure, table


@in_report("overview", "The selected pipeline in each dataset.")
def best(canvas: Canvas, best: pd.DataFrame) -> Plot:
    title = "the pipeline that the inner folds selected"
    figure, table = canvas.intervals(title, best[best["headline"]], "dataset")
    legend(figure)
    return figure, table


def _every_pipeline(canvas: Canvas, title: str, table: pd.DataFrame, ceilings: pd.Series) -> Plot:
    figure, table = canvas.intervals(title, table, "pipeline")
    axes, tops = figure.axes[0], np.arange(len(ceilings)) - 0.5
    axes.plot(table["inner_mean"], table["position"], "|", color="black", label="inner folds' mean")
    if ceilings.notna().any():
        axes.vlines(ceilings, tops, tops + 1, "black", "--", linewidth=1, label="raters' ceiling")
    legend(figure, 3)
    return figure, table
