"""Two corpora without audio, and with awkward names, through the whole workflow."""

import json

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from support import make_tables, make_task, rerun, voxtraits, write_config
from voxtraits.devices import pick_device
from voxtraits.workflow import layout

TRAITS = ["<b>x</b>", "=1+1", "a_b% $é/"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, datasets = tmp_path_factory.mktemp("tables"), {}
    for seed, name in enumerate(["Étude <i>1", "two"]):
        task = make_task(40, signal=2, seed=seed)
        clips = task.target.frame()
        table = clips[["clip"]].assign(speaker="=" + clips["speaker"])
        table = table.assign(**dict.fromkeys(TRAITS, clips["target"]))
        table.loc[0, TRAITS[1]] = None
        table.to_csv(folder / f"{seed}.csv", index=False)
        pd.DataFrame(task.x, clips["clip"], [*"abcde"])[:-1].to_csv(folder / f"x{seed}.csv")
        datasets[name] = {
            "recordings": f"{seed}.csv",
            "feature_tables": {"own": f"x{seed}.csv"},
            "traits": TRAITS[: 1 if seed else 3],
            "labelling": ["perceived", "self-report"][seed],
        }
    datasets["two"]["anomaly"] = {}
    evaluation = {"protocol": "holdout", "transfer": [list(datasets)], "audit": True}
    write_config(folder, {"datasets": datasets, "models": ["knn"], "evaluation": evaluation})
    rerun(folder)
    return folder / "results"


def test_names_stay_text(results):
    page = (results / "report.html").read_text()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "Étude &lt;i&gt;1" in page
    assert "<b>" not in page
    assert pd.read_csv(results / "etude_i_1/clips.csv")["speaker"].str.startswith("'=").all()
    assert r"a\_b\% \$é/" in (results / "etude_i_1/tables/headline.tex").read_text()
    assert r"\<b\>x\</b\>" in (results / "etude_i_1/tables/headline.md").read_text()


def test_missing_scores_and_features_are_counted(results):
    assert pd.read_csv(results / "etude_i_1/labels.csv")["missing"].tolist() == [0, 1, 0]
    assert pd.read_csv(results / "two/excluded.csv")["reason"].tolist() == [
        "has no row in the feature table own"
    ]


def test_results_across_datasets(results):
    assert pd.read_csv(results / "wins.csv")["wins"].tolist() == [3, 1]
    assert pd.read_csv(results / "etude_i_1/transfer/two.csv").query("headline")["low"].item() > 0.6
    assert pd.read_csv(results / "two/audit.csv")["protocol"].tolist() == ["speaker", "clip"]
    assert pd.read_csv(results / "two/anomaly/ranking.csv")["score"].is_monotonic_decreasing


def write_tables(folder, traits, **config):
    table, features = make_tables(speakers=30, signal=2)
    table.assign(**dict.fromkeys(traits, table["t"])).to_csv(folder / "table.csv", index=False)
    features.sample(frac=1, random_state=0).to_csv(folder / "features.csv")
    tables = dict.fromkeys(config.pop("features", ["own"]), "features.csv")
    dataset = {"recordings": "table.csv", "traits": traits, "feature_tables": tables}
    return write_config(folder, {"datasets": {"study": dataset}} | config)


def test_the_networks_through_the_workflow_equal_the_library(tmp_path):
    quick = {"epochs": 5, "learning_rate": 0.02}
    layers = quick | {"widths": [[4, 2]]}
    grids = {"asymmetric_ae": layers | {"warm_up": 1}, "stacked_ae": layers, "cnn": quick}
    evaluation = {"protocol": "holdout", "inner_splits": 1}
    config = write_tables(tmp_path, ["t"], models=list(grids), grids=grids, evaluation=evaluation)
    figures = [f"results/study/figures/{name}.csv" for name in ("training", "depth")]
    voxtraits("run", layout.PROVENANCE, cwd=tmp_path)
    ran_on = json.loads((tmp_path / layout.PROVENANCE).read_text())["ran_on"]["study"]
    assert ran_on == {model: [f"{pick_device('auto').type} in float32"] for model in grids}
    assert set(pd.read_csv(tmp_path / figures[0])["model"]) == set(grids)
    assert set(pd.read_csv(tmp_path / figures[1])["depth"]) == {1, 2}
    predictions = vt.evaluate(vt.read_corpus(config), cores=1).predictions
    for model in grids:
        written = pd.read_csv(tmp_path / f"results/study/predictions/own/t/{model}.csv")
        assert written["score"].tolist() == predictions.query("model == @model")["score"].tolist()


def test_commands_stay_short_and_readable_with_900_fits(tmp_path):
    names = [f"name{number}" for number in range(30)]
    write_tables(tmp_path, names, features=[f"set_{name}" for name in names], models=["ridge"])
    lines = voxtraits("run", "-n", "-p", cwd=tmp_path).splitlines()
    commands = [line.partition("Shell command: ")[2] for line in lines if "voxtraits stage" in line]
    assert sum("training.train" in command for command in commands) == 900
    assert max(map(len, commands)) < 300


def test_scores_and_classes_under_a_split_that_leaks_equal_the_library(tmp_path):
    table, features = make_tables(speakers=48, signal=2)
    number = table["speaker"].str[1:].astype(int)
    is_test = (number % 3 == 0) | table["speaker"].duplicated() & (number % 4 == 0)
    kind = pd.qcut(table["t"], 3, ["b", "c", "a"])
    table = table.assign(
        split=is_test.map({True: "test", False: "train"}), kind=kind, site=number % 7
    )
    table.to_csv(tmp_path / "table.csv", index=False)
    features.to_csv(tmp_path / "x.csv")
    shared = {
        "recordings": "table.csv",
        "feature_tables": {"own": "x.csv"},
        "categorical": ["site"],
    }
    datasets = {
        "scores": shared | {"traits": ["t"], "labels": "none"},
        "classes": shared | {"traits": ["kind"], "labels": "classes"},
    }
    study = {"datasets": datasets, "models": ["svm"], "evaluation": {"protocol": "given"}}
    write_config(tmp_path, study | {"models": ["logistic"]})
    assert "only classifies" in voxtraits("check", cwd=tmp_path, ok=False)
    config = write_config(tmp_path, study)
    assert "covariate site: 7 categories" in voxtraits("check", cwd=tmp_path)
    voxtraits("run", cwd=tmp_path)
    for name in datasets:
        result = vt.evaluate(vt.read_corpus(config, name), cores=1)
        for kind in ("scores", "official", "confounds", "learning_curve", "explanation"):
            written = pd.read_csv(tmp_path / f"results/{name}/{kind}.csv").select_dtypes("number")
            np.testing.assert_allclose(getattr(result, kind)[list(written)].astype(float), written)
    page = (tmp_path / "results/report.html").read_text()
    for words in ("The given split leaks", "C 0.3 or 1 or 3", "site: 7 categories", "Holm, S."):
        assert words in page
