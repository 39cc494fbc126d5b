"""Rows meet recordings by their own keys: ids, paths, addresses and times."""

import os
import unicodedata

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import soundfile
import voxtraits as vt
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RATE, speech, write_config
from voxtraits.config.loading import load_study
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.segments import spoken_alone
from voxtraits.features.imported import import_features

NUMBERED = "clip,file,speaker\n1,2.wav,a\n2,1.wav,b\n"
TURNS = "file,speaker,start,end\nx.wav,a,0,2\nx.wav,b,2,4.5\nx.wav,a,5,7\n"
NESTED = "file,speaker\na/read.wav,a\nb/read.wav,b\n"
FLAT = "file,speaker\naudio/Zoé 1.wav,a\naudio/b.wav,b\n"


def study(folder, files, **keys):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(text)
    return vt.read_corpus(write_config(folder, {"datasets": {"s": {"traits": ["t"]} | keys}}))


def read(folder, recordings, scores=None, **keys):
    files = {"r.csv": recordings, "s.csv": scores or ""}
    return study(folder, files, recordings="r.csv", scores=scores and "s.csv", **keys)


def means(corpus):
    scores = corpus.annotations.traits["t"].scores
    return [np.mean(list(scores[r.id].values())) for r in corpus.listing.recordings]


def spans(corpus):
    return [(r.speaker, r.start, r.end) for r in corpus.listing.recordings]


@pytest.mark.parametrize(
    ("recordings", "scores", "expected"),
    [
        (NUMBERED, "file,t\n1,10\n2,20\n", [20, 10]),
        (NUMBERED, "clip,t\n1,10\n2,20\n", [10, 20]),
        ("file,speaker\n2.wav,a\n1.wav,b\n", "clip,file,t\n1,2.wav,10\n2,1.wav,20\n", [10, 20]),
        (TURNS, "file,start,end,t\nx.wav,5,7,3\nx.wav,2.01,4.5,2\nx.wav,0,2,1\n", [1, 2, 3]),
        (TURNS, "file,start,duration,t\nx,0:05,2,3\nx,0:02,2.5,2\nx,0:00,2,1\n", [1, 2, 3]),
        (TURNS, "clip,file,t\nx.wav@5,x.wav,3\nx.wav@2,x.wav,2\nx.wav@0,x.wav,1\n", [1, 2, 3]),
        (TURNS, "file,speaker,t\nx.wav,B,2\nx.wav,A,1\n", [1, 2, 1]),
        (
            "file,speaker,start,end\nx,a,0,2\nx,a,2,\n",
            "file,start,end,t\nx,0,2.1,1\nx,2,8,2\n",
            [1, 2],
        ),
        (NESTED, "file,speaker,t\nread.wav,b,2\nread.wav,a,1\n", [1, 2]),
        (NESTED, "file,t\nC:\\old\\b\\read.wav,2\nC:\\old\\a\\READ.WAV,1\n", [1, 2]),
        (FLAT, "file,t\nhttps://example.org/c/Zo%C3%A9%201.wav?v=1,1\nb.mp4,2\n", [1, 2]),
        (FLAT, "speaker,t\n,points\nA,1\nb,2\nmean,=AVERAGE(B3:B4)\n", [1, 2]),
        ("file,speaker\na.wav,7\nb.wav,8\n", "speaker,t\n8.0,2\n7.0,1\n", [1, 2]),
        ("clip,speaker,session\nc,a,1\nd,a,2\n", "speaker,session,t\na,2,4\na,1,3\n", [3, 4]),
        ("clip,speaker,session\nc,a,1\nd,a,2\n", "speaker,session,t\na,1,3\n", [3, 3]),
        ("file,speaker,rater,t\na.wav,a,x,1\nb.wav,b,x,4\na.wav,a,y,2\n", None, [1.5, 4]),
        ("speaker t\nV1 1\nV2 2\n", None, [1, 2]),
        (
            FLAT,
            "HITId,WorkerId,AssignmentStatus,file,t\n1,x,Approved,b.wav,2\n1,y,Approved,b.wav,3\n"
            "1,z,Rejected,b.wav,5\n2,x,Submitted,Zoé 1.wav,1\n",
            [1, 2.5],
        ),
    ],
)
def test_each_row_finds_its_recording(tmp_path, recordings, scores, expected):
    assert means(read(tmp_path, recordings, scores)) == expected


@pytest.mark.parametrize(
    ("recordings", "scores", "message"),
    [
        (TURNS, "file,t\nx.wav,1\n", "has several speakers"),
        (TURNS, "file,start,end,t\nx.wav,0,7,1\n", "has several speakers"),
        (NESTED, "file,t\nread.wav,1\na/read.wav,1\n", "fits several files"),
        (NESTED, "file,t\nc/read.wav,1\n", "no file matches"),
        (NUMBERED, "clip,file,t\n1,1.wav,1\n", "has the file '1.wav' here but '2.wav'"),
        (FLAT, "speaker,rater,t\na,x,1\n,y,5\n", "row 3 has a rater but no speaker"),
        (
            "clip,file,speaker,start,end\nc,x.wav,a,0,1\nd,x.wav,b,1,2\nc,x.wav,a,2,3\n",
            "clip,t\nc,1\n",
            "clip 'c' is also in row 2",
        ),
        ("file,speaker,start,stop\nx.wav,a,0,1\n", "speaker,t\na,1\n", "Map 'stop' to 'end'"),
    ],
)
def test_what_could_be_anothers_is_refused(tmp_path, recordings, scores, message):
    with pytest.raises(vt.InputError, match=message):
        read(tmp_path, recordings, scores)


def test_rttm_turns_have_a_duration_and_lose_their_crosstalk(tmp_path):
    turns = [("a", 0, 10), ("b", 4, 1), ("b", 9, 3)]
    rttm = "".join(f"SPEAKER x 1 {t} {d} <NA> <NA> {who} <NA> <NA>\n" for who, t, d in turns)
    scores = "file,start,end,t\nx,0,10,1\nx,4,5,5\nx,9,12,2\n"
    files = {"all.rttm": f";; a remark\n{rttm}", "audio/x.flac": "", "s.csv": scores}
    corpus = study(tmp_path, files, recordings="all.rttm", scores="s.csv")
    assert spans(corpus) == [("a", 0, 4), ("a", 5, 9), ("b", 10, 12)]
    assert means(corpus) == [1, 1, 2]
    assert corpus.listing.reader.skipped == [("audio/x.flac", "has several speakers (4 to 5 s)")]


@settings(derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 20), st.integers(1, 9))))
def test_what_is_left_of_a_turn_is_what_nobody_else_shares(turns):
    segments = [Recording("", who, start=start, end=start + n) for who, start, n in turns]
    for own, left in zip(segments, spoken_alone(segments), strict=True):
        others = {t for s in segments if s.speaker != own.speaker for t in range(s.start, s.end)}
        seconds = [t for start, end in left for t in range(start, end)]
        assert seconds == [t for t in range(own.start, own.end) if t not in others]


KALDI = {
    "data/train/wav.scp": "r1 audio/one two.wav\nr2\taudio/b.wav\n",
    "data/train/segments": "a-1 r1 0.5 2\nb-1 r2 0 -1\n",
    "data/train/utt2spk": "a-1 a\n\nb-1 b\n",
    "data/train/spk2gender": "a f\nb m\n",
    "audio/b.wav": "",
    "s.csv": "clip,t\nb-1,2\na-1,1\n",
}


def test_a_kaldi_folder(tmp_path):
    keys = {"reader": "kaldi", "path": "data/train", "scores": "s.csv"}
    corpus = study(tmp_path, KALDI, **keys)
    assert spans(corpus) == [("a", 0.5, 2), ("b", 0, None)]
    assert corpus.listing.recordings[0].path == str(tmp_path / "audio/one two.wav")
    assert means(corpus) == [1, 2]
    assert corpus.annotations.columns["gender"] == {"a-1": "female", "b-1": "male"}
    with pytest.raises(vt.InputError, match="never run"):
        study(tmp_path, {"data/train/wav.scp": f"r1 touch {tmp_path}/ran |\n"}, **keys)
    assert not (tmp_path / "ran").exists()


def test_features_meet_segments_as_audformat_writes_them(tmp_path):
    times = [pd.to_timedelta(own, "s") for own in ([5, 2, 0], [7, 4.5, 2])]
    index = pd.MultiIndex.from_arrays([["x.wav"] * 3, *times], names=["file", "start", "end"])
    frame = pd.DataFrame({"f": [3, 2, 1.0], "loud": [True, None, False]}, index)
    frame.to_parquet(tmp_path / "f.parquet")
    frame.to_csv(tmp_path / "f.csv")
    recordings = read(tmp_path, TURNS, "speaker,t\na,1\n").listing.recordings
    for name in ("f.csv", "f.parquet"):
        found = import_features([tmp_path / name], recordings, []).loc[[r.id for r in recordings]]
        np.testing.assert_array_equal(found, [[1, 0], [2, np.nan], [3, 1]])


def test_one_feature_table_in_several_files(tmp_path):
    files = {
        "a.csv": "clip,x,y\n1,1,2\n",
        "b.csv": "clip,Y,x\n2,4,3\n",
        "c.csv": "clip,z\n2,6\n1,5",
    }
    files |= {"r.csv": NUMBERED, "s.csv": "clip,t\n1,1\n"}
    keys = {"recordings": "r.csv", "scores": "s.csv"}
    corpus = study(tmp_path, files, **keys, feature_tables={"f": ["a.csv", "b.csv", "c.csv"]})
    assert corpus.feature_table("f").to_dict("split")["data"] == [[1, 2, 5], [3, 4, 6]]
    with pytest.raises(vt.InputError, match="both have a row for '1'"):
        study(
            tmp_path, {"b.csv": files["a.csv"]}, **keys, feature_tables={"f": ["a.csv", "b.csv"]}
        ).feature_table("f")


def test_names_as_macos_and_old_disks_spell_them(tmp_path):
    names = [unicodedata.normalize("NFD", "Zoé/1.wav"), os.fsdecode(b"Ren\xe9/\xe9t\xe9.wav")]
    for seed, name in enumerate(names):
        (tmp_path / name).parent.mkdir()
        soundfile.write(os.fsencode(tmp_path / name), speech(seed), RATE, format="WAV")
    files = {names[0].replace("1.wav", other): "" for other in ("notes.txt", "2.mka", "3.x")}
    files["s.csv"] = "speaker,t\nZoé,1\nRené,2\n"
    corpus = study(tmp_path, files, path=".", pattern="{speaker}/*", scores="s.csv", max_excluded=1)
    assert corpus.clips["t"].tolist() == [1, 0]
    assert corpus.sources["file"].tolist() == ["René/été.wav", "Zoé/1.wav"]
    assert corpus.excluded["file"].tolist() == ["Zoé/2.mka", "Zoé/3.x"]


def test_a_yaml_key_twice_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "datasets:\n  a: &a {reader: demo}\n  b: {<<: *a, reader: demo}\n"
    )
    assert list(load_study([tmp_path / "a.yaml"]).datasets) == ["a", "b"]
    (tmp_path / "a.yaml").write_text("datasets:\n  a: {reader: demo}\n  a: {reader: demo}\n")
    with pytest.raises(vt.InputError, match=r"'a' is given twice.*line 3"):
        load_study([tmp_path / "a.yaml"])


@pytest.mark.parametrize("root", ["/data/", "https://example.org/", ""])
def test_a_file_of_another_folder_fills_no_gap(tmp_path, root):
    scores = f"file,t\n{root}train/1.wav,1\n{root}test/1.wav,4\n{root}test/2.wav,5\n"
    (tmp_path / "train").mkdir()
    corpus = read(tmp_path, "file,speaker\n1.wav,a\n2.wav,b\n", scores, path="train")
    assert corpus.annotations.traits["t"].scores == {"1.wav": {"": 1}}


def test_sessions_in_files_of_their_own(tmp_path):
    files = {f"{n}.csv": f"speaker,session,t\na,{n},{n}\n" for n in (1, 2)}
    files |= {
        "r.csv": "clip,speaker,session\nc,a,1\nd,a,2\n",
        "f.csv": "speaker,session,f\na,1,7\n",
    }
    keys = {"scores": ["1.csv", "2.csv"], "feature_tables": {"f": "f.csv"}}
    corpus = study(tmp_path, files, recordings="r.csv", **keys)
    assert means(corpus) == [1, 2]
    assert corpus.feature_table("f")["f"].to_dict() == {"c": 7}


def test_addresses_as_recordings_and_a_folder_of_rttm_files(tmp_path):
    files = {"up/a/1.wav": "", "up/b/1.wav": "", "wav/m.wav": "", "s.csv": "speaker,t\na,1\nb,2\n"}
    files["r.csv"] = (
        "file,speaker\nhttps://example.org/x/up/a/1.wav,a\nhttps://example.org/up/b/1.wav,b"
    )
    files |= {f"turns/{who}.rttm": f"SPEAKER M 1 {n} 1 - - {who}" for n, who in enumerate("ab")}
    for table, expected in {
        "r.csv": ["up/a/1.wav", "up/b/1.wav"],
        "turns": ["wav/m.wav"] * 2,
    }.items():
        corpus = study(tmp_path, files, recordings=table, scores="s.csv")
        assert [recording.file for recording in corpus.listing.recordings] == expected
    with pytest.raises(vt.InputError, match="Set 'path'"):
        study(tmp_path, {"video/m.mp4": ""}, recordings="turns", scores="s.csv")


def test_a_later_table_gives_a_covariate_to_those_whom_the_first_lacks(tmp_path):
    files = {"r.csv": "speaker,t\na,1\nb,2\nc,3\n", "1.csv": "speaker,t,site\na,1,x\nb,2,y\n"}
    keys = {"recordings": "r.csv", "scores": ["1.csv", "2.csv"], "covariates": ["site"]}
    corpus = study(tmp_path, files | {"2.csv": "speaker,t,site\nb,2,y\nc,3,z\n"}, **keys)
    assert corpus.annotations.columns["site"] == {"a": "x", "b": "y", "c": "z"}
    corpus = study(tmp_path, files | {"2.csv": "speaker,t,site\nb,2,2\nc,3,3\n"}, **keys)
    assert corpus.annotations.columns["site"] == {"a": "x", "b": "y"}
    with pytest.raises(vt.InputError, match="Code it in one way"):
        study(tmp_path, files | {"2.csv": "speaker,t,site\nc,3,3\n"}, **keys)


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("smoker", ["X", "", "x"], {"a": "X", "b": "(empty)", "c": "X"}),
        ("smoker", ["1.0", "NA", "NA"], {"a": "1.0", "b": "(empty)", "c": "(empty)"}),
        ("smoker", ["1", "", "-9"], {"a": 1}),
        ("smoker", ["yes", "", "Prefer not to say"], {"a": "yes"}),
        ("smoker", ["yes", "", "NA"], {"a": "yes"}),
        ("years_abroad", ["1", "", ""], {"a": 1}),
        ("site", ["1", "", "", "2"], {"a": 1}),
    ],
)
def test_which_empty_cells_are_unticked(tmp_path, name, cells, expected):
    """Speaker d has no row, and z no recording."""
    rows = [f"{who},{t},{cell}\n" for t, (who, cell) in enumerate(zip("abcz", cells, strict=False))]
    files = {"r.csv": "speaker\na\nb\nc\nd\n", "s.csv": f"speaker,t,{name}\n{''.join(rows)}"}
    keys = {"recordings": "r.csv", "scores": "s.csv", "covariates": [name], "missing": [-9]}
    assert study(tmp_path, files, **keys).annotations.columns[name] == expected


def test_a_table_that_codes_a_checkbox_otherwise_unticks_nobody(tmp_path):
    files = {
        "r.csv": "speaker\na\nb\nc\n",
        "1.csv": "speaker,t,smoker\na,1,x\nb,2,\n",
        "2.csv": "speaker,t,smoker\na,1,Yes\nb,2,No\nc,3,Yes\n",
    }
    keys = {"recordings": "r.csv", "scores": ["1.csv", "2.csv"], "covariates": ["smoker"]}
    columns = study(tmp_path, files, **keys).annotations.columns
    assert columns["smoker"] == {"a": "x", "b": "(empty)"}


def test_a_list_of_speakers_is_enough_without_audio(tmp_path):
    assert means(read(tmp_path, "speaker\na\nb\n", "speaker,t\nb,2\na,1\n")) == [1, 2]


def test_a_trait_that_runs_from_agree_is_turned_whole_and_alone(tmp_path):
    rows = "speaker,t,u\na,1 - Strongly agree,1 - never\nb,1.5,2\nc,5 - Strongly disagree,5\n"
    targets = read(tmp_path, rows, traits=["t", "u"], labels="none").targets
    assert targets[["t", "u"]].to_dict("list") == {"t": [5, 4.5, 1], "u": [1, 2, 5]}


def test_a_small_negative_code_among_means_is_asked_about(tmp_path):
    with pytest.raises(vt.InputError, match=r"missing: \{t: \[-2\]"):
        read(tmp_path, "speaker,t\na,1.5\nb,2\nc,3.5\nd,4.5\ne,-2\n")


def test_a_labelled_code_beyond_the_answers_is_missing(tmp_path):
    labels = {"t": {1: "Strongly disagree", 5: "Strongly agree", 8: "Keine Angabe"}}
    table = pd.DataFrame({"speaker": list("abcd"), "t": [1, 3, 5, 8]})
    pyreadstat.write_sav(table, tmp_path / "r.sav", variable_value_labels=labels)
    np.testing.assert_equal(means(study(tmp_path, {}, recordings="r.sav")), [1, 3, 5, np.nan])
