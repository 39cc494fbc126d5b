"""What is claimed, on corpora whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from calibration import trial
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import Cell, simulate
from sklearn.tree import DecisionTreeRegressor
from support import make_tables
from voxtraits.config.learning import Splitting
from voxtraits.evaluation.bootstrap import Bootstrap
from voxtraits.evaluation.confounds import check_recordings
from voxtraits.evaluation.covariates import Covariates
from voxtraits.evaluation.splits import make_folds

QUICK = {"inner_folds": 2, "resamples": 200, "cores": 1}


def run(cell, seed=0, **options):
    clips, target, sets = simulate(cell, cell.speakers, np.random.default_rng(seed))
    table = clips.assign(t=target.values)
    corpus = vt.Corpus.from_frame(
        table,
        traits=["t"],
        covariates=list(clips.filter(["covariate", "age", "gender"])),
        labels=cell.labels,
    )
    frames = {name: features.frame() for name, features in sets.items()}
    return vt.evaluate(corpus, frames, "ridge", protocol=cell.protocol, **QUICK | options)


def claim(result, name):
    return result.findings[result.findings["claim"] == name].iloc[0]


@pytest.mark.parametrize(
    "cell",
    [
        Cell(120, confound="12 coded sites"),
        Cell(500, confound="200 sites"),
        Cell(150, confound="age"),
        Cell(200, confound="age by gender"),
        Cell(80, "clip", confound="status"),
        Cell(120, confound="partly missing"),
    ],
    ids=lambda cell: cell.confound,
)
def test_what_a_covariate_explains_is_not_credited_to_the_voice(cell):
    result = run(cell)
    assert claim(result, "predicts")["holds"]
    assert not claim(result, "beyond_covariates")["holds"]
    assert "may be a confound" in claim(result, "beyond_covariates")["sentence"]


def test_a_real_effect_is_found_beside_a_confound():
    result = run(Cell(120, confound="12 coded sites", signal=True))
    assert claim(result, "beyond_covariates")["holds"]
    assert "The voice adds to the covariates (covariate) for t" in repr(result)


def test_a_score_that_is_the_site_leaves_nothing_to_add_to():
    table, features = make_tables(speakers=60, signal=0)
    site = table["speaker"].str[1:].astype(int) % 12 + 1
    effects = np.random.default_rng(0).normal(size=(13, 6))[site]
    corpus = vt.Corpus.from_frame(
        table.assign(t=effects[:, 0], site=site), traits=["t"], covariates=["site"]
    )
    result = vt.evaluate(corpus, 0.1 * features + effects[:, 1:], "ridge", **QUICK)
    assert result.findings["holds"][:2].tolist() == [True, False]


def test_what_only_a_tree_finds_is_claimed_too():
    table, features = make_tables(speakers=80, signal=0, width=600)
    features["x0"] = np.random.default_rng(0).normal(table["t"], 0.2) > 0.2
    corpus = vt.Corpus.from_frame(table, traits=["t"])
    result = vt.evaluate(corpus, features, [DecisionTreeRegressor(max_depth=1)], **QUICK)
    assert claim(result, "predicts")["p_adjusted"] < 1e-6


def test_a_group_that_is_served_worse_is_found_and_r_within_groups_needs_no_threshold():
    table, features = make_tables(speakers=300, signal=3)
    is_child = (table["speaker"].str[1:].astype(int) % 2 == 0).to_numpy()
    features[is_child] = make_tables(speakers=300, signal=0)[1][is_child]
    table = table.assign(age=np.where(is_child, "child", "adult"), t=table["t"] + 5 * is_child)
    corpus = vt.Corpus.from_frame(table, traits=["t"], covariates=["age"])
    result = vt.evaluate(
        corpus, features.assign(x4=20 * is_child + features["x4"] / 99), "ridge", **QUICK
    )
    gaps = result.findings.query("claim == 'group_gap'").set_index("subject")["holds"]
    assert gaps.to_dict() == {"age: adult, mae": True, "age: adult, bias": False}
    assert "the MAE differs by age" in repr(result)
    within = result.confounds.query("check == 'within'").set_index("group")["estimate"]
    assert abs(within["age: child"]) < 0.25 < 0.8 < within["age: adult"]


def test_a_null_finding_says_what_the_study_could_have_found():
    sentences = [claim(run(Cell(size), seed=1), "predicts")["sentence"] for size in (40, 400)]
    small, large = (float(sentence.rpartition(" ")[2][:-1]) for sentence in sentences)
    # Fisher's z has the variance 1 / n, which cross-validation doubles.
    assert (small, large) == pytest.approx(np.tanh(2.49 * np.sqrt([2 / 40, 2 / 400])), rel=0.2)


@settings(max_examples=20)
@given(
    st.builds(
        Cell,
        speakers=st.integers(45, 70),
        scores=st.sampled_from(["speaker", "clip"]),
        shape=st.sampled_from(["normal", "skewed"]),
        labels=st.sampled_from(["median", "none", "tertiles", "binary", "classes"]),
        protocol=st.sampled_from(["nested", "holdout", "given"]),
        confound=st.just(""),
        signal=st.booleans(),
        sets=st.just(2),
    ),
    st.integers(0, 99),
)
def test_no_finding_contradicts_its_table(cell, seed):
    result = run(cell, seed)
    findings, evidence = result.findings, ["estimate", "low", "high", "p_value", "p_adjusted"]
    tables = {
        "predicts": result.scores.query("model == 'selected' and headline"),
        "beyond_covariates": result.confounds.query("check == 'gain'"),
        "group_gap": result.group_gaps,
        "comparison": result.comparisons,
    }
    for name, table in tables.items():
        own = findings[findings["claim"] == name]
        np.testing.assert_array_equal(own[evidence].astype(float), table[evidence].astype(float))
    assert findings["holds"].equals(findings["p_adjusted"] < 0.05)
    denies = findings["sentence"].str.contains("no evidence|too weak|not shown|cannot be tested")
    assert denies.equals(~findings["holds"])
    found, (row,) = claim(result, "predicts"), tables["predicts"].itertuples()
    assert not found["holds"] or row.estimate > row.chance
    assert ("too small to say" in found["sentence"]) == (found["holds"] and row.low <= row.chance)
    assert not ("no evidence" in found["sentence"] and row.low > row.chance)


def test_sample_rates_that_go_with_the_trait_are_flagged():
    clips, target, _ = simulate(Cell(30), 30, np.random.default_rng(0))
    result = run(Cell(30))
    properties = pd.DataFrame({"sample_rate": 16000 + 32000 * target.label}, clips["clip"])
    rows = check_recordings(target, properties, result._design.folds, result._bootstrap)
    assert {row["check"]: row["p_value"] < 0.01 for row in rows} == {
        "recording": True,
        "sample_rate": True,
    }


def test_only_the_test_speakers_sample_rates_count():
    clips, target, _ = simulate(Cell(90), 90, np.random.default_rng(0))
    folds = make_folds(clips, [target], Splitting(protocol="holdout"))
    is_tested = next(iter(folds)).roles(target) == -1
    rates = pd.Series(np.where(is_tested, -target.score, target.score), clips["clip"])
    bootstrap = Bootstrap(target.speakers, 100, 0)
    *_, row = check_recordings(target, rates.to_frame("sample_rate"), folds, bootstrap)
    assert row["estimate"] == pytest.approx(-1)


def test_numbers_are_taken_for_codes_or_curves():
    rng, speakers = np.random.default_rng(0), range(90)
    columns = {"site": rng.integers(1, 13, 90), "age": rng.integers(18, 40, 90)}
    columns |= {
        "height": rng.normal(170, 9, 90),
        "room": speakers,
        "dose": rng.integers(9, size=90),
    }
    clips = pd.DataFrame(columns | {"clip": speakers, "speaker": speakers})
    assert Covariates.of(clips, columns).codes == ["site", "dose"]
    assert Covariates.of(clips, columns, ["Room"], ["dose"]).codes == ["site", "room"]


def test_with_spc_scores_permuted_among_speakers_nothing_is_claimed(data):
    spc = vt.Corpus.from_frame(
        pd.read_csv(data / "spc/Metadata/Metadata.csv", dtype=str),
        traits=[],
        anomaly={},
        columns={"clip": "Clip_ID", "speaker": "Speaker_ID"},
    )
    clips = spc.clips.sort_values("speaker", ignore_index=True)
    judges = [pd.read_csv(f, index_col=0) for f in data.glob("spc/Personality_Scores/Score_*.csv")]
    scores = sum(judge.rename(columns=str.strip) for judge in judges)
    # Whole speakers' blocks of scores move among speakers with equally many clips.
    donors, rng = clips["clip"].to_numpy().copy(), np.random.default_rng(0)
    for size, rows in clips.groupby(clips.groupby("speaker")["clip"].transform("size")):
        donors[rows.index] = rng.permutation(donors[rows.index].reshape(-1, size)).ravel()
    table = clips.drop(columns="duration").join(scores.loc[donors].reset_index(drop=True))
    features = pd.read_parquet(data / "spc-reference/trillsson.parquet")
    findings = vt.evaluate(vt.Corpus.from_frame(table), features, "ridge", **QUICK).findings
    main = findings[findings["claim"].isin(["predicts", "beyond_covariates"])]
    assert main["holds"].tolist() == [False] * 10


def test_quick_calibration():
    null, signal = (
        pd.DataFrame(trial(Cell(30, signal=signal), seed) for seed in range(count)).mean()
        for signal, count in ((False, 100), (True, 30))
    )
    assert max(null["predicts"], null["beyond_covariates"]) <= 0.1 < 0.25 < null["t_test"]
    assert min(null["r_covers"], signal["r_covers"], signal["uar_covers"]) >= 0.9
    assert signal["predicts"] > 0.6


@pytest.mark.parametrize(("name", "tick"), [("smoker", 1), ("smoked_in_12_months", "Yes")])
def test_a_checkbox_is_a_covariate(name, tick):
    table, features = make_tables(speakers=60, signal=0)
    is_ticked = table["speaker"].str[1:].astype(int) % 2 == 0
    table = table.assign(t=table["t"] + 4 * is_ticked, **{name: is_ticked.map({True: tick})})
    features["x0"] += 6 * is_ticked.to_numpy()
    corpus = vt.Corpus.from_frame(table, traits=["t"], covariates=[name], labels="none")
    result = vt.evaluate(corpus, features, "ridge", **QUICK)
    holds = result.findings.set_index("claim")["holds"]
    assert holds["predicts"] and not holds["beyond_covariates"]
    groups = result.confounds.query("check == 'within'")["group"]
    assert set(groups) == {f"{name}: {tick}", f"{name}: (empty)"}


@pytest.mark.parametrize(("known", "excluded"), [("A", "B"), (1, 2), ("A", None), (1250.5, None)])
def test_empty_cells_that_may_hide_several_sites_give_no_claim(known, excluded):
    table, features = make_tables(speakers=90, signal=0)
    site = table["speaker"].str[1:].astype(int) % 3
    table = table.assign(t=table["t"] + 4 * site, site=site.map({1: known}))
    features["x0"] += 6 * site.to_numpy()
    is_excluded = table["speaker"] == table["speaker"].iloc[0]
    table.loc[is_excluded, "site"] = excluded
    corpus = vt.Corpus.from_frame(table, traits=["t"], covariates=["site"], labels="none")
    result = vt.evaluate(corpus, features[~is_excluded.to_numpy()], "ridge", **QUICK)
    findings = result.findings.set_index("claim")
    assert findings.loc["predicts", "holds"] and not findings.loc["beyond_covariates", "holds"]
    assert "30 of 89 speakers have all covariates" in findings.loc["beyond_covariates", "sentence"]


@pytest.mark.parametrize(("name", "key"), [("age", "covariates"), ("dose", "continuous")])
def test_an_amount_that_one_speaker_has_is_no_checkbox(name, key):
    table, features = make_tables(speakers=30)
    table[name] = np.where(table["speaker"] == table["speaker"].iloc[0], 31, np.nan)
    corpus = vt.Corpus.from_frame(table, traits=["t"], labels="none", **{key: [name]})
    findings = vt.evaluate(corpus, features, "ridge", **QUICK).findings.set_index("claim")
    assert findings.loc["predicts", "holds"] and not findings.loc["beyond_covariates", "holds"]
    assert "cannot be tested" in findings.loc["beyond_covariates", "sentence"]


@pytest.mark.parametrize(
    ("name", "value", "key"), [("gender", "f", "covariates"), ("dose", 2.5, "continuous")]
)
def test_the_voice_cannot_stand_in_for_what_is_unknown_for_half(name, value, key):
    table, features = make_tables(speakers=60, signal=0)
    is_known = table["speaker"].str[1:].astype(int) % 2 == 0
    table = table.assign(t=table["t"] + 4 * is_known, **{name: is_known.map({True: value})})
    features["x0"] += 6 * is_known.to_numpy()
    corpus = vt.Corpus.from_frame(table, traits=["t"], labels="none", **{key: [name]})
    result = vt.evaluate(corpus, features, "ridge", **QUICK)
    holds = result.findings.set_index("claim")["holds"]
    assert holds["predicts"] and not holds["beyond_covariates"]
    assert len(result.confounds.query("check == 'within'")) == 1
