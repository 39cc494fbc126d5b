"""From audio through recognised and corrected transcripts to a report and a model."""

import numpy as np
import pandas as pd
import voxtraits as vt
from support import SMALL_STUDY, rerun, talk_of, voxtraits, write_config, write_small_study


def test_words_run_as_in_the_library_stay_private_and_follow_a_correction(tmp_path, encoders):
    data, rng = write_small_study(tmp_path) / "data", np.random.default_rng(0)
    table = pd.read_csv(data / "recordings.csv").merge(pd.read_csv(data / "scores.csv"))
    table = table[table["file"].str.contains("_0")]
    table[["file", "speaker"]].to_csv(data / "recordings.csv", index=False)
    (tmp_path / "mended").mkdir()
    files = [tmp_path / f"mended/{name}.txt" for name in table["speaker"]]
    for file, score in zip(files[1:], table["extraversion"][1:], strict=True):
        file.write_text(f"Zebrafinch, {talk_of(score - 3, rng)}")
    own = {"transcripts": ["mended/{speaker}.txt", "auto"], "language": "en", "labels": "none"}
    config = SMALL_STUDY | {"datasets": {"study": SMALL_STUDY["datasets"]["study"] | own}}
    config |= {"features": ["loudness", "words"], "models": ["ridge"], "encoders": encoders}
    write_config(tmp_path, config | {"recognizer": {"model": "openai/whisper-tiny"}})
    assert "transcripts by source: file 11, auto 1" in voxtraits("check", cwd=tmp_path)
    printed = voxtraits("run", "--cores", 2, cwd=tmp_path)

    results = tmp_path / "results"
    written = (file for file in results.rglob("*") if file.is_file())
    holding = [file.name for file in written if b"zebrafinch" in file.read_bytes().lower()]
    assert holding == ["transcripts.csv"]
    assert "zebrafinch" not in printed.lower()
    page = (results / "report.html").read_text()
    for text in ("the voice and the words", "The stack's weights", "by openai/whisper-tiny"):
        assert text in page
    result = vt.evaluate(vt.read_corpus(tmp_path / "study.yaml"), cores=1)
    for name in ("weights", "beyond_words", "findings"):
        ours, theirs = getattr(result, name), pd.read_csv(results / f"study/{name}.csv")
        numbers = theirs.dropna(axis=1, how="all").select_dtypes("number")
        np.testing.assert_allclose(ours[list(numbers)].astype(float), numbers, atol=1e-6)
    model = vt.load_model(results / "study/model", trust=True)
    audio, keys = data / table["file"].iloc[1], {"pattern": "{speaker}_*"}
    scored = model.predict(audio, transcripts=tmp_path / "mended/{speaker}.txt", **keys)
    own_scores = pd.read_csv(results / "study/model_scores.csv")
    assert abs(scored["score"][0] - own_scores["score"][1]) < 1e-4

    files[0].write_text("party")
    again = rerun(tmp_path, "results/study/scores.csv")
    assert {"study/transcripts.csv", "study/predictions/words/extraversion/ridge.csv"} <= again
    assert not [name for name in again if "loudness" in name]
    assert len(list(results.glob("cache/transcripts/*/*"))) == 1
    assert not {"study/clips.csv", "study/folds.csv"} & again
