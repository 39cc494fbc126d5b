import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
import voxtraits as vt
from recognition import error_rate, write_non_speech
from support import RATE, speech

TINY = {"model": "openai/whisper-tiny"}


def recognized(folder, files, **keys):
    table = pd.DataFrame({"file": files, "speaker": files, "t": 1})
    keys = {"traits": ["t"], "transcripts": "auto", "recognizer": TINY} | keys
    return vt.Corpus.from_frame(table, path=folder, **keys).transcripts


@pytest.mark.parametrize("detects", [True, False])
def test_silence_and_noise_get_no_words(tmp_path, detects):
    files = write_non_speech(tmp_path)
    table = recognized(tmp_path, files, preprocess={"speech": detects})
    assert table["text"].tolist() == [""] * 10


def test_a_long_recording_with_pauses_is_written_down_whole(data, tmp_path):
    """The corpus's first speaker is among its most fluent."""
    said = pd.read_csv(data / "learners/texts.csv")[:14]
    parts = []
    for file in said["file"]:
        samples = soxr.resample(*soundfile.read(data / "learners" / file), RATE)
        parts += [samples, np.random.default_rng(0).normal(0, 1e-3, 3 * RATE)]
    soundfile.write(tmp_path / "long.wav", np.concatenate(parts), RATE)
    (row,) = recognized(tmp_path, ["long.wav"], preprocess={"speech": False}).to_dict("records")
    assert row["language"] == "en"
    assert error_rate([" ".join(said["text"])], [row["text"]]) < 0.3


def test_a_correction_comes_first_and_an_unknown_language_is_refused(data, tmp_path):
    files = list(pd.read_csv(data / "learners/texts.csv")["file"][:2])
    (tmp_path / "000360034.txt").write_text("Mended.")
    origins = [tmp_path / "{stem}.txt", "auto"]
    table = recognized(data / "learners", files, transcripts=origins, language="en-GB")
    assert table["source"].tolist() == ["auto", "file"]
    assert error_rate(["it's just so hard to picture", "mended"], table["text"]) < 0.3
    with pytest.raises(vt.InputError, match="does not know the language 'xx'"):
        recognized(data / "learners", files, language="xx")


def test_another_kind_of_model_is_refused(tmp_path, encoders):
    soundfile.write(tmp_path / "a.wav", speech(), RATE)
    with pytest.raises(vt.InputError, match="no Whisper model"):
        recognized(tmp_path, ["a.wav"], recognizer=encoders["words"])
