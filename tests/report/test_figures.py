"""Every figure is drawn, and shows the numbers of the tables that it is drawn from."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from beyond_words import follows_words
from simulation import Cell
from sklearn.metrics import confusion_matrix, roc_auc_score
from support import write_small_study
from voxtraits.anomaly.tables import experiment_tables
from voxtraits.config.dataset import Anomaly
from voxtraits.evaluation.overview import best_table
from voxtraits.features.table import Features
from voxtraits.report.catalogue import Entry, catalogue
from voxtraits.report.style import Canvas

CURVES = [f"anomaly_{name}" for name in ("roc", "contamination", "threshold", "selection")]
DETAILS = ["roc", "confusion", "calibration", "explanation"]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = write_small_study(tmp_path_factory.mktemp("study"))
    dataset = {"traits": ["extraversion", "openness"], "published": {"A": {"Openness": 0.55}}}
    corpus = vt.read_corpus(folder / "study.yaml", datasets={"study": dataset})
    return vt.evaluate(
        corpus,
        ["loudness", "loudness@time_mask"],
        ["ridge", "asymmetric_ae"],
        grids={"asymmetric_ae": {"widths": [[3, 2]], "epochs": 3, "warm_up": 1}},
        protocol="holdout",
        test_share=0.34,
        inner_folds=3,
        inner_splits=1,
        audit_models=["ridge"],
        cores=1,
    )


@pytest.fixture(scope="module")
def drawn(result):
    """Each figure with its numbers."""
    rng, clips = np.random.default_rng(0), pd.Index([f"c{i}" for i in range(60)])
    table = pd.DataFrame({"clip": clips, "speaker": clips, "group": ["a", "a", "b"] * 20})
    x = rng.normal(size=(60, 2)) + 4 * (table[["group"]] == "b").to_numpy()
    settings = Anomaly(column="group", normal="a", draws=2)
    found = experiment_tables(table, "x", Features(clips, ["p", "q"], x), "speaker", settings, 0)
    tables = {f"anomaly_{name}": table for name, table in found.items()}
    tables["best"] = best_table([{"dataset": "study"}], [result.scores])
    with_words = vt.evaluate(*follows_words(Cell(30), rng), ["ridge"], cores=1)
    figures, draw = {}, Entry.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Entry, "draw", lambda e, *rest: figures.setdefault(e.name, draw(e, *rest)))
        for name, entry in catalogue().items():
            if name in tables:
                entry.draw(Canvas("study", result.corpus.dataset.trait_names), {name: tables[name]})
            else:
                (with_words if name == "beyond_words" else result).plot(name)
    return figures


def selected(result, trait="extraversion"):
    return result.predictions.query("model == 'selected' and trait == @trait")


def points(figure, label):
    """What is drawn under a legend's label, in the first panel that has it."""
    return next(line for axes in figure.axes for line in axes.lines if line.get_label() == label)


@pytest.mark.parametrize("name", catalogue())
def test_it_has_a_title_labels_and_numbers_and_fits_its_page(drawn, name):
    figure, numbers = drawn[name]
    figure.draw_without_rendering()
    assert figure.get_suptitle().startswith("study: ")
    assert any(axes.get_xlabel() for axes in figure.axes)
    assert numbers.select_dtypes("number").notna().any(axis=None)
    assert figure.get_tightbbox().width <= figure.get_figwidth() + 0.05


@pytest.mark.parametrize("name", ["headline", "uar", "confounds", "published", "best"])
def test_the_selected_pipeline_is_drawn_at_its_score(result, drawn, name):
    metric, chance = ("uar", 0.5) if name in ("uar", "published") else ("speaker_pearson", 0)
    expected = result.scores.query(f"model == 'selected' and metric == '{metric}'")["estimate"]
    line = points(drawn[name][0], "study" if name == "best" else "selected")
    np.testing.assert_allclose(line.get_xdata(), expected)
    (marks,) = (own for own in line.axes.collections if own.get_label() == "chance")
    assert {x for segment in marks.get_segments() for x, _ in segment} == {chance}


def test_published_and_leaking_figures_are_drawn_as_given(result, drawn):
    assert points(drawn["published"][0], "A").get_xdata().tolist() == [0.55]
    leaking = result.audit.query("protocol == 'copies'")["estimate"]
    line = points(drawn["audit"][0], "loudness@time_mask, ridge: copies split at random (LEAKS)")
    np.testing.assert_allclose(line.get_xdata(), leaking)


def test_the_selected_pipelines_details(result, drawn):
    rows = selected(result)
    shown = {name: drawn[name][1].query("trait == 'extraversion'") for name in DETAILS}
    means = rows.groupby("speaker", sort=False)[["target", "score"]].mean()
    np.testing.assert_allclose(points(drawn["scatter"][0], "a speaker").get_xydata(), means)
    assert points(drawn["roc"][0], "mean").get_xydata()[[0, -1]].tolist() == [[0, 0], [1, 1]]
    area = np.trapezoid(shown["roc"]["true_positive_rate"], shown["roc"]["false_positive_rate"])
    assert area == pytest.approx(roc_auc_score(rows["label"], rows["score"]), abs=0.02)
    counts = confusion_matrix(rows["label"], rows["prediction"]).ravel()
    assert shown["confusion"]["clips"].tolist() == counts[counts > 0].tolist()
    curve = shown["calibration"]
    assert curve["high"] @ curve["clips"] == pytest.approx(rows["label"].sum())
    assert shown["explanation"]["importance"].is_monotonic_decreasing


def test_the_data_figures_count_every_clip(result, drawn):
    clips = result.corpus.clips
    counts = drawn["labels"][1].groupby("trait")[["low", "high"]].sum()
    assert counts["high"].to_dict() == clips[["extraversion", "openness"]].sum().to_dict()
    assert sum(bar.get_height() for bar in drawn["recordings"][0].axes[0].patches) == len(
        result.corpus.listing.recordings
    )
    assert drawn["balance"][1]["extraversion: high"].item() == selected(result)["label"].mean()


def test_the_augmentation_figures(result, drawn):
    signals = drawn["augmentation_signals"][1].set_index("version")
    assert signals["size"].tolist() == [round(result.corpus.clips["duration"][0] * 16000)] * 4
    assert signals["std"]["time_mask"] < signals["std"]["original"]
    assert set(drawn["augmentation_examples"][1]["version"]) == set(signals.index)
    assert set(drawn["augmentation_uar"][1]["features"]) == {"loudness", "loudness@time_mask"}


def test_the_network_figures(drawn):
    assert drawn["training"][1].groupby("trait")["epoch"].agg(list).tolist() == [[1, 2, 3]] * 2
    assert set(drawn["depth"][1]["depth"]) == {1, 2}


@pytest.mark.parametrize("name", CURVES)
def test_an_anomaly_curve_is_its_table(drawn, name):
    figure, numbers = drawn[name]
    expected = numbers.query("detector == 'gmm'").iloc[:, 3:5]
    np.testing.assert_allclose(points(figure, "gmm").get_xydata(), expected.astype(float))


def test_anomalies_are_drawn_to_the_right_of_normal_clips(drawn):
    rows = drawn["anomaly_histograms"][1].query("detector == 'gmm'")
    assert rows["score"] @ rows["anomalous"] > rows["score"] @ rows["normal"]


def test_the_validity_figures(result, drawn):
    matrix = result.trait_matrix.query("source == 'selected'")["estimate"]
    np.testing.assert_allclose(
        drawn["trait_matrix"][0].axes[1].images[0].get_array().ravel(), matrix
    )
    curve = result.learning_curve.query("trait == 'extraversion'")[["speakers", "estimate"]]
    np.testing.assert_allclose(points(drawn["learning_curve"][0], "loudness").get_xydata(), curve)


@pytest.mark.parametrize(("count", "rows"), [(6, [3, 3]), (7, [4, 3]), (11, [4, 4, 3])])
def test_no_panel_is_left_alone_in_its_row(count, rows):
    _, axes = Canvas("study", {}).panels("panels", count)
    assert np.bincount([panel.get_subplotspec().rowspan.start for panel in axes]).tolist() == rows


def test_the_stacks_weights_are_drawn_as_bars(drawn, result):
    bars = drawn["weights"][0].axes[0].containers
    wanted = result.weights.set_index(["features", "trait"])["weight"]
    for own in bars:
        np.testing.assert_allclose(own.datavalues, wanted[own.get_label()])
    assert len(bars) == 2
