"""From a folder of interviews and a survey to a report."""

import numpy as np
import pandas as pd
import voxtraits as vt
import yaml
from conversation import write_audio
from support import rerun, synthetic_interview, voxtraits, write_config


def test_interviews_with_turns_run_as_in_the_library_and_follow_an_edit(tmp_path):
    names, traits = [f"s{number:02}" for number in range(8)], np.linspace(-1, 1, 8)
    for seed, (name, pace) in enumerate(zip(names, traits, strict=True)):
        truth = synthetic_interview(seed, (0, 0, pace, -0.5, 0), utterances=4)
        write_audio(tmp_path / f"data/{name}.wav", truth.mono(np.random.default_rng(seed)))
        truth.write_turns(tmp_path / f"data/{name}.vtt")
    scores = pd.DataFrame({"speaker": names, "conscientiousness": 3 + traits})
    scores.to_csv(tmp_path / "data/survey.csv", index=False)
    voxtraits("init", "data", cwd=tmp_path)
    config = yaml.safe_load((tmp_path / "study.yaml").read_text())
    config["datasets"]["study"] |= {"participant": "P", "labels": "none"}
    config["evaluation"] = {"folds": 2, "inner_folds": 2, "resamples": 100, "confounds": False}
    write_config(tmp_path, config | {"features": ["timing"], "models": ["ridge"]})
    voxtraits("run", "--cores", 2, cwd=tmp_path)

    results, corpus = tmp_path / "results/study", vt.read_corpus(tmp_path / "study.yaml")
    timing = pd.read_parquet(results / "features/timing.parquet").set_index("clip")
    np.testing.assert_array_equal(timing, vt.extract(corpus, "timing"))
    assert np.corrcoef(timing["articulation_rate"], traits)[0, 1] > 0.9
    page = (tmp_path / "results/report.html").read_text()
    assert "Who spoke when" in page
    assert "cut out by files of turns" in page
    assert "Some words" not in page
    model, file = vt.load_model(results / "model"), tmp_path / "data/s00.wav"
    scored = model.predict(file, turns=tmp_path / "data/{stem}.vtt", participant="P")
    assert abs(scored["score"][0] - pd.read_csv(results / "model_scores.csv")["score"][0]) < 1e-4
    assert "has no turns" in model.predict(file, voices=False)["note"][0]

    before = pd.read_csv(results / "speech.csv")["kept_seconds"]
    turns = file.with_suffix(".vtt")
    turns.write_text(turns.read_text().replace("<v P>", "<v I>", 1))
    assert "study/speech.csv" in rerun(tmp_path, "results/study/speech.csv")
    changed = pd.read_csv(results / "speech.csv")["kept_seconds"] - before
    assert (changed < -1).tolist() == [True] + [False] * 7
