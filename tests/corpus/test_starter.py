"""`init` says what the data shows, and leaves the rest as a choice."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
import yaml
from simulation import draw_answers
from surveys import right_scores
from voxtraits.starter.draft import starter_config

IDS = [str(n) for n in range(1, 25)]
SCORES = pd.DataFrame({"code": IDS, "extraversion": np.linspace(1, 5, 24)})


def init(folder, tables, audio="{}_1.wav"):
    for name in IDS if audio else []:
        for file in audio.split():
            (folder / file.format(name)).parent.mkdir(parents=True, exist_ok=True)
            (folder / file.format(name)).touch()
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    (folder / "study.yaml").write_text(starter_config(folder, folder))
    return yaml.safe_load((folder / "study.yaml").read_text())["datasets"]["study"]


def scores(folder, trait="extraversion"):
    corpus = vt.read_corpus(folder / "study.yaml")
    found = corpus.annotations.traits[trait].scores
    return list({r.speaker: found[r.id][""] for r in corpus.listing.recordings}.values())


def answered(name, column):
    answers = draw_answers(np.random.default_rng(0), name)
    table = pd.DataFrame(answers).rename(columns=lambda n: column.format(n + 1))
    return table.assign(code=IDS), right_scores(answers, name)


@pytest.mark.parametrize(
    "audio",
    [
        "{}.wav",
        "{0}_1.wav {0}_2.wav",
        "a/{0}/1.mp3 a/{0}/2.mp3",
        "x/{}/a.wav y/{}/a.wav",
        "rec-a-{}.wav",
    ],
)
def test_the_pattern_is_the_one_whose_speakers_the_table_has(tmp_path, audio):
    init(tmp_path, {"s.csv": SCORES.assign(id=range(101, 125))}, audio)
    assert scores(tmp_path) == pytest.approx(SCORES["extraversion"])


def test_two_columns_that_fit_are_a_choice(tmp_path):
    keys = init(tmp_path, {"s.csv": SCORES.assign(id=IDS[::-1])})
    assert keys["columns"] == {"speaker": "CHOOSE one of: code, id"}
    with pytest.raises(vt.InputError, match=r"columns\.speaker is still to be chosen"):
        vt.read_corpus(tmp_path / "study.yaml")


@pytest.mark.parametrize(
    ("name", "column"), [("tipi", "TIPI{}"), ("bfi10", "BFI[SQ{:03}]"), ("bfi2", "Q4_{}")]
)
def test_a_questionnaire_that_shows_itself_is_scored(tmp_path, name, column):
    table, right = answered(name, column)
    assert init(tmp_path, {"s.csv": table})["questionnaire"]["name"] == name
    assert scores(tmp_path, "neuroticism") == pytest.approx(right["neuroticism"])


@pytest.mark.parametrize("name", ["tipi", "bfi10"])
def test_ten_nameless_items_are_a_choice(tmp_path, name):
    choice = init(tmp_path, {"s.csv": answered(name, "Q{}")[0]})["questionnaire"]
    assert choice.startswith("CHOOSE")
    assert f"name: {name}" in choice


def test_forty_four_items_in_another_order_are_a_choice(tmp_path):
    table, _ = answered("bfi44", "Q{}")
    shuffled = table.set_axis(
        [*np.random.default_rng(0).permutation(table.columns[:44]), "code"], axis=1
    )
    assert init(tmp_path, {"s.csv": shuffled})["questionnaire"].startswith("CHOOSE")


def test_a_table_of_segments_is_the_list_of_recordings(tmp_path):
    turns = pd.DataFrame({"path": [f"{n}_1.wav" for n in IDS], "Participant": IDS, "start": 1})
    keys = init(tmp_path, {"s.csv": SCORES, "turns.csv": turns}, "audio/{}_1.wav")
    assert (keys["recordings"], keys["path"]) == ("turns.csv", "audio")
    assert scores(tmp_path) == pytest.approx(SCORES["extraversion"])


def test_a_folder_without_audio(tmp_path):
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 4))).add_prefix("f_")
    table = SCORES.assign(Emot=SCORES["extraversion"] / 2)
    init(tmp_path, {"s.csv": table, "x.csv": features.assign(code=IDS)}, None)
    assert scores(tmp_path, "neuroticism") == pytest.approx(-table["Emot"])
    np.testing.assert_allclose(
        vt.extract(vt.read_corpus(tmp_path / "study.yaml"), "own"), features, 1e-6
    )


def test_the_vlogs(tmp_path, data):
    (tmp_path / "study.yaml").write_text(starter_config(data / "vlogs", tmp_path))
    corpus, published = (
        vt.read_corpus(tmp_path / "study.yaml"),
        pd.read_csv(data / "vlogs/scores.csv", sep=" "),
    )
    assert corpus.targets["neuroticism"].tolist() == pytest.approx(-published["Emot"])
    assert vt.extract(corpus, "own").shape == (304, 21)


def test_a_question_or_a_consent_box_is_no_trait(tmp_path):
    table, _ = answered("tipi", "I am [{}. extraverted]")
    assert "traits" not in init(tmp_path, {"s.csv": table.assign(Agree=1, cons=2)})


def test_listeners_are_no_speakers(tmp_path):
    rows = [(f"L{n}", f"{who}_1.wav", int(who) % 5 + n) for who in IDS for n in range(3)]
    keys = init(tmp_path, {"s.csv": pd.DataFrame(rows, columns=["participant", "stimulus", "t"])})
    assert keys["columns"] == {"file": "stimulus", "rater": "participant"}


def test_ids_with_zeros_still_rival_the_row_numbers(tmp_path):
    table = SCORES.assign(id=IDS, code=[name.zfill(3) for name in IDS[::-1]])
    assert init(tmp_path, {"s.csv": table})["columns"]["speaker"].startswith("CHOOSE")


@pytest.mark.parametrize("clips", [1, 2])
def test_features_by_speaker_or_by_clip_beside_scores_by_speaker(tmp_path, clips):
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(24 * clips, 4))).add_prefix("f_")
    keys = {"speaker": IDS * clips} | ({"clip": range(100, 148)} if clips > 1 else {})
    tables = {"s.csv": SCORES.rename(columns={"code": "speaker"}), "x.csv": features.assign(**keys)}
    init(tmp_path, tables, None)
    assert scores(tmp_path) == pytest.approx(SCORES["extraversion"])
    assert len(vt.extract(vt.read_corpus(tmp_path / "study.yaml"), "own")) == 24 * clips


def test_a_second_wave_of_scores_is_listed_too(tmp_path):
    init(tmp_path, {"wave1.csv": SCORES[:20], "wave2.csv": SCORES[20:]})
    np.testing.assert_allclose(scores(tmp_path), SCORES["extraversion"])


@pytest.mark.parametrize("as_files", [True, False])
def test_a_study_of_text_alone(tmp_path, as_files):
    table = pd.DataFrame({"Participant": [f"P{n}" for n in range(12)], "extraversion": range(12)})
    texts = [f"I am number {n}." for n in range(12)]
    (tmp_path / "said").mkdir()
    for name, text in zip(table["Participant"], texts if as_files else [], strict=False):
        (tmp_path / f"said/{name}.txt").write_text(text)
    (table if as_files else table.assign(Text=texts)).to_csv(tmp_path / "survey.csv", index=False)
    (tmp_path / "study.yaml").write_text(starter_config(tmp_path, tmp_path))
    assert vt.read_corpus(tmp_path / "study.yaml").transcripts["text"].tolist() == texts
