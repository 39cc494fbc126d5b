"""Files of turns as their tools write them, and what `init` and `check` make of conversations."""

import numpy as np
import pandas as pd
import pytest
import yaml
from conversation import write_audio
from praatio import textgrid
from pympi import Eaf
from support import synthetic_interview, write_config
from voxtraits import InputError, read_corpus
from voxtraits.cli.check import QUESTION, check_study
from voxtraits.corpus.turns import read_turns
from voxtraits.starter.draft import starter_config

TURNS = {"p1": [(0.5, 2.25), (4, 6)], "Int": [(2, 3.5)]}
RTTM = """SPEAKER a 1 0.5 1.75 <NA> <NA> P1 <NA> <NA>
SPEAKER other 1 0 9 <NA> <NA> Int <NA> <NA>
SPEAKER a 1 2 1.5 <NA> <NA> Int <NA> <NA>
SPEAKER a 1 4 2 <NA> <NA> P1 <NA> <NA>
"""
VTT = """WEBVTT

1
00:00:00.500 --> 00:00:02.250
{0}Well: yes.

2
00:02.000 --> 00:03.500
{1}And then?

3
00:00:04.000 --> 00:00:05.000
{0}Then

4
00:00:05.000 --> 00:00:06.000
nothing.
"""


def write_grid(path, tiers, form="long_textgrid"):
    grid = textgrid.Textgrid()
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, 7))
    grid.addTier(textgrid.PointTier("tones", [(1, "H*")], 0, 7))
    grid.save(str(path), form, includeBlankSpaces=True)
    return path


def said(spans, text="é"):
    return [(*span, text) for span in spans]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rttm", RTTM),
        ("a.vtt", VTT.format("<v P1>", "<v.quiet Int>")),
        ("a.VTT", VTT.format("P1: ", "Int: ")),
        ("a.vtt", VTT.format("P1: ", "Int: ").replace("nothing.", "The thing is: nothing.")),
    ],
)
def test_text_formats(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding, newline="\r\n")
    assert read_turns(tmp_path / name, "a", "p1") == TURNS


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize(
    "tiers",
    [
        {"P1": said(TURNS["p1"]), "Int": [(0, 2, "<sil>"), *said(TURNS["Int"]), (3.5, 7, "<p:>")]},
        {
            "P1": said(TURNS["p1"]),
            "Int": said(TURNS["Int"]),
            "remarks": said([(4.2, 5)]),
            "gaze": said([(0, 3)]),
        },
        {"P1": said(TURNS["p1"]), "Int": said(TURNS["Int"]), "all": said([(0, 7)])},
        {
            f"{who} - {unit}": said(own)
            for who, own in TURNS.items()
            for unit in ("words", "phones")
        },
    ],
)
def test_textgrids_with_a_tier_for_each_speaker(tmp_path, tiers, form):
    path = write_grid(tmp_path / "a.TextGrid", tiers, form)
    path.write_text(path.read_text(), "utf-16", newline="\r\n")
    assert read_turns(path, "a", "p1") == TURNS


def test_a_name_may_have_full_stops(tmp_path):
    (tmp_path / "a.vtt").write_text(VTT.format("P1: ", "Dr. X. Y: "))
    assert read_turns(tmp_path / "a.vtt", "a", "p1")["Dr. X. Y"] == TURNS["Int"]


def test_a_textgrid_with_the_speakers_as_text(tmp_path):
    tiers = {"who": [(0, 2, "P1"), (2, 3, "Int")], "text": said([(0, 3)])}
    path = write_grid(tmp_path / "a.TextGrid", tiers)
    assert read_turns(path, "a", "p1") == {"p1": [(0, 2)], "Int": [(2, 3)]}


def test_elan_tiers_are_their_participants(tmp_path):
    file = Eaf()
    file.add_tier("speech", part="P1")
    file.add_tier("Int")
    file.add_tier("gloss", parent="Int")
    for tier, own in zip(("speech", "Int"), TURNS.values(), strict=True):
        for start, end in own:
            file.add_annotation(tier, int(1000 * start), int(1000 * end))
    file.add_annotation("gloss", 6100, 6500, "x")
    file.to_file(str(tmp_path / "a.eaf"))
    assert read_turns(tmp_path / "a.eaf", "a", "p1") == TURNS


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.rttm", "no turns of 'x'. Its labels are 'P1', 'Int'"),
        ("a.eaf", "cannot be read"),
        ("a.vtt", "cannot be read"),
        ("a.TextGrid", "cannot be read"),
        ("a.txt", "is no TextGrid"),
    ],
)
def test_a_wrong_label_or_file_is_named(tmp_path, name, message):
    (tmp_path / name).write_text(RTTM)
    with pytest.raises(InputError, match=message):
        read_turns(tmp_path / name, "a", "x")


def write_interviews(folder, suffix=None):
    truth, rng = synthetic_interview(utterances=4), np.random.default_rng(0)
    names = [f"s{number}" for number in range(4)]
    (folder / "turns").mkdir()
    for name in names:
        write_audio(folder / f"audio/{name}.wav", truth.mono(rng) if suffix else truth.stereo(rng))
        if suffix:
            truth.write_turns(folder / f"turns/{name}{suffix}")
    pd.DataFrame({"speaker": names, "openness": [1, 2, 3, 4]}).to_csv(folder / "s.csv", index=False)
    return yaml.safe_load(starter_config(folder, folder))["datasets"]["study"]


def lines_of_check(folder, keys):
    lines = []
    with pytest.raises(InputError):  # Four speakers are too few.
        lines.extend(check_study(write_config(folder, {"datasets": {"study": keys}})))
    return lines


@pytest.mark.parametrize("suffix", [".rttm", ".TextGrid", ".eaf", ".vtt"])
def test_init_and_check_notice_turns(tmp_path, suffix):
    keys = write_interviews(tmp_path, suffix)
    assert keys["turns"] == f"turns/{{stem}}{suffix}"
    assert keys.pop("participant") == "CHOOSE the participant's label in the turns: I, P"
    assert sum("has no turns of 's" in line for line in lines_of_check(tmp_path, keys)) == 4
    del keys["turns"]
    assert any(
        line.startswith(QUESTION) and suffix in line for line in lines_of_check(tmp_path, keys)
    )


def test_init_and_check_notice_a_person_on_each_channel(tmp_path):
    keys = write_interviews(tmp_path)
    assert keys.pop("channel").startswith("CHOOSE")
    assert any("with 'channel'" in line for line in lines_of_check(tmp_path, keys))
    assert not any(QUESTION in line for line in lines_of_check(tmp_path, keys | {"channel": 2}))


def test_turns_of_another_recording_or_none_leave_it_out(tmp_path):
    keys = write_interviews(tmp_path, ".rttm") | {"participant": "p", "max_excluded": 1}
    (tmp_path / "turns/s0.rttm").unlink()
    (tmp_path / "audio/s3.wav").unlink()
    (tmp_path / "turns/s1.rttm").write_text("SPEAKER s1 1 0 900 <NA> <NA> P <NA> <NA>")
    excluded = read_corpus(write_config(tmp_path, {"datasets": {"study": keys}})).excluded
    assert excluded["reason"].str.partition(":")[0].tolist()[:2] == [
        "has no turns",
        "does not fit its turns",
    ]
