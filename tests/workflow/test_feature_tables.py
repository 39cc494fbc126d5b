"""Two corpora without audio, and with awkward names, through the whole workflow."""

import pandas as pd
import pytest
from support import make_task, rerun, write_config

TRAITS = ["<b>x</b>", "=1+1", "a_b% $é/"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, datasets = tmp_path_factory.mktemp("tables"), {}
    for seed, name in enumerate(["Étude <i>1", "two"]):
        task = make_task(40, signal=2, seed=seed)
        table = task.clips[["clip"]].assign(speaker="=" + task.clips["speaker"])
        table = table.assign(**dict.fromkeys(TRAITS, task.clips["target"]))
        table.loc[0, TRAITS[1]] = None
        table.to_csv(folder / f"{seed}.csv", index=False)
        pd.DataFrame(task.x, task.clips["clip"], [*"abcde"])[:-1].to_csv(folder / f"x{seed}.csv")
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
    assert pd.read_csv(results / "etude_i_1/transfer/two.csv")["low"].min() > 0.6
    assert pd.read_csv(results / "two/audit.csv")["protocol"].tolist() == ["speaker", "clip"]
    assert pd.read_csv(results / "two/anomaly/ranking.csv")["score"].is_monotonic_decreasing
