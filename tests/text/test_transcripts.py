"""Whose words a recording gets."""

import numpy as np
import pandas as pd
import pytest
import voxtraits as vt
from conversation import write_audio
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from support import synthetic_interview, talk_of, write_config
from voxtraits.text.passages import Passage, clip_passages

OWN = "I like tea, really. And books."
DIALOGUES = {
    "prefix.txt": "Interviewer: Do you?\nP: I like tea, really.\nAnd books.\nInterviewer: Good.",
    "times.txt": "Title: Tea\n[00:01] I: Do you?\n\n[00:03] p: I like tea, really. And books.",
    "id.txt": "Participant: s1\nAnna Lee: Do you?\nS1: I like tea, [laughs] really. And books.",
    "line.txt": "Interviewer: Do you? P: I like tea, really. Interviewer: So? P: And books.",
    "headers.txt": "Speaker 1  0:00\nDo you?\n\nP  0:03\nI like tea, really. And books.",
    "chat.txt": "*INV:\tDo you?\n*PAR:\tI like tea, really. And books.",
    "f4.txt": "I: Do you? #00:00:02-1#\nP: I like tea, really. And books. #00:00:05-3#",
    "head.txt": f"Participant: P07\nInterviewer: Anna\nI: Do you?\nP: {OWN}\nI: Good.",
    "aside.txt": f"Anna Lee (she/her): Do you?\nP (he/him): {OWN}\nLee, Anna: Good.",
    "tight.txt": 'P:I like tea, really.\nI:"Do you?"\nP: And books. I: Good.\nI:[laughs] Yes.',
    "word.txt": f"00:00:01 Speaker 1\nDo you?\n00:00:04 Participant 2\n{OWN}",
    "zoom.txt": f"[Anna Lee] 10:01:02\nDo you?\n\n[P] 10:01:05\n{OWN}",
    "tabs.txt": f"I\tDo you?\nP\t{OWN}",
    "numbered.txt": f"1\tI: Do you?\n2\tP: {OWN}",
    "bold.txt": f"**Interviewer:** Do you?\n**P:** {OWN}\n>> INTERVIEWER: Good.",
    "dash.txt": f"Interviewer - Do you?\nP - {OWN}",
    "names.txt": f"Interviewer\nDo you?\nP\n{OWN}",
    "brackets.txt": f"[Interviewer] Do you?\n[P] [laughs]\n[sighs] {OWN}",
    "wide.txt": f"I\uff1aDo you?\nP\uff1a{OWN}",
    "tiers.txt": f"@Begin\n*INV:\tDo you?\n*PAR:\t{OWN}\n%mor:\tpro|I\n\tv|like\n@End",
    "mixed.vtt": f"WEBVTT\n\n00:00.000 --> 00:03.000\n<v P>{OWN}\n\n00:03.000 --> 00:04.000\n"
    "Interviewer: Good.",
    "cues.srt": "1\n00:00:00,000 --> 00:00:01,000\nAnna: Do you?\n\n2\n00:00:01,000 --> "
    "00:00:04,000\nP: I like <i>tea,</i> really.\n\n3\n00:00:04,000 --> 00:00:05,000\nAnd books.",
    "voices.vtt": "WEBVTT\n\n00:00.000 --> 00:03.000\n<v Anna>Do you?</v> <v P>I like tea, really."
    "\n\n00:03.000 --> 00:04.000\n<v P>And books.</v>",
}


def texts(table, **keys):
    corpus = vt.Corpus.from_frame(pd.DataFrame(table).assign(t=1), traits=["t"], **keys)
    return corpus.transcripts.set_index("clip")["text"].to_dict(), corpus.given_transcripts.lacking


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", DIALOGUES)
def test_only_the_participants_words_count(tmp_path, name, encoding):
    suffix = name.partition(".")[2]
    (tmp_path / f"S1.{suffix}").write_bytes(DIALOGUES[name].encode(encoding))
    pattern = tmp_path / f"{{speaker}}.{suffix}"
    assert texts({"speaker": ["s1"]}, transcripts=pattern, participant="P")[0] == {"s1": OWN}


CUES = "1\n00:00:01,000 --> 00:00:04,000\nI like tea, really.\n\n2\n00:00:04,000 --> 00:00:05,000\n"
MONOLOGUES = {
    "alone.txt": "Date: 1 May\nI like tea,   really.\r\n\r\nAnd books.\r\n",
    "plain.SRT": f"{CUES}And books.",
    "saved.txt": f"{CUES}And books.",
    "rolling.vtt": "WEBVTT\n\n00:00.000 --> 00:01.000\nI like<00:00:00.500><c> tea, really.</c>\n\n"
    "00:01.000 --> 00:02.000\nI like tea, really.\nAnd books.",
}


@pytest.mark.parametrize("name", MONOLOGUES)
def test_a_text_without_labels_is_the_participants_unless_they_have_a_label(tmp_path, name):
    suffix = name.partition(".")[2]
    (tmp_path / f"s1.{suffix}").write_text(MONOLOGUES[name])
    keys = {"transcripts": tmp_path / f"{{speaker}}.{suffix}"}
    assert texts({"speaker": ["s1"]}, **keys)[0] == {"s1": OWN}
    assert "no line starts with" in texts({"speaker": ["s1"]}, participant="P", **keys)[1]["s1"]


@pytest.mark.parametrize(
    "text",
    [
        "Time: it is far from exact\nSo.",
        "I was <5 and >3.",
        "I - I think.\nYes\nYes",
        "Warning: it is hot.",
        "So I said this: go.\nNote: he went.",
        "At 10:30 we met.\nYes.",
    ],
)
def test_a_colon_in_prose_names_no_speaker(text):
    assert texts({"speaker": ["a"], "text": [text]})[0] == {"a": " ".join(text.split())}


@pytest.mark.parametrize(
    "text",
    [
        "Ann: Secret?\nBob: Secret.",
        "Ann: Secret?\nBob: Secret.\nMore.\nMore.\nMore.",
        "A talk\nAnn: Secret?\nBob: Secret.\nMore.",
        "Interviewer: Secret?\nSecret.",
        "Q: Secret?\nA: Secret.\nMore.",
        "Participant: P07\nI: Secret?\nP: Secret.",
        "a: Secret?\nb: So.\na: Secret?\nb: So.",
    ],
)
def test_a_dialogue_without_the_participants_label_is_left_out_and_not_quoted(text):
    found, lacking = texts({"speaker": ["a"], "text": [text]})
    assert found == {}
    assert "'participant'" in lacking["a"]
    assert "ecret" not in lacking["a"]


@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["so", "No. Yes", "a, b"])), min_size=1))
def test_any_dialogue_gives_just_the_participants_turns(turns):
    lines = [f"{'Participant' if own else 'Interviewer'}: {words}" for own, words in turns]
    wanted = " ".join(words for own, words in turns if own)
    assert texts({"speaker": ["a"], "text": ["\n".join(lines)]})[0].get("a", "") == wanted


def test_a_table_may_have_long_texts_with_commas_and_line_breaks(tmp_path):
    wanted = {"a": "Well, yes.\nBest wishes,\n1,000", "b": "word " * 40_000, "c": "None"}
    table = pd.DataFrame({"speaker": [*wanted, "d"], "text": [*wanted.values(), ""]})
    table.to_csv(tmp_path / "texts.csv", index=False)
    found, lacking = texts({"speaker": list("dcba")}, transcripts=tmp_path / "texts.csv")
    assert found == {name: " ".join(text.split()) for name, text in wanted.items()}
    assert lacking == {"d": "has no transcript"}
    (tmp_path / "texts.csv").write_text('speaker,text\na,"Yes\nb,No\nc,Maybe\n')
    with pytest.raises(vt.InputError, match="quote is not closed"):
        texts({"speaker": list("abc")}, transcripts=tmp_path / "texts.csv")


def test_a_tables_rows_are_lines_with_their_roles(tmp_path):
    rows = ["a,participant,yes", "a,interviewer,why", "a,participant,no", "a,participant,yes"]
    (tmp_path / "rows.csv").write_text("\n".join(["speaker,role,text", *rows]))
    assert texts({"speaker": ["a"]}, transcripts=tmp_path / "rows.csv")[0] == {"a": "yes no yes"}


def test_the_first_source_that_has_a_recording_wins(tmp_path):
    (tmp_path / "b.txt").write_text("corrected")
    table = {"speaker": list("ab"), "text": ["one", "two"]}
    found, _ = texts(table, transcripts=[tmp_path / "{speaker}.txt", "text"])
    assert found == {"a": "one", "b": "corrected"}


def test_a_cell_that_names_a_file_is_not_taken_for_words(tmp_path):
    (tmp_path / "a.txt").write_text(OWN)
    (tmp_path / "list.csv").write_text("speaker,text,t\na,a.txt,1\nb,b.txt,2\n")
    config = write_config(
        tmp_path, {"datasets": {"s": {"recordings": "list.csv", "traits": ["t"]}}}
    )
    assert vt.read_corpus(config).transcripts["text"].tolist() == [OWN]


def test_one_text_under_two_speakers_is_left_out_unless_it_is_a_script():
    rng = np.random.default_rng(0)
    own = [talk_of(0, rng) for _ in range(9)]
    table = {"speaker": list("abcdefghij"), "text": [*own, own[0]]}
    assert set(texts(table)[1]) == {"a", "j"}
    assert texts(table, equal_rows="keep")[1] == {}
    assert texts(table | {"text": own[:2] * 5})[1] == {}


@pytest.fixture(scope="module")
def interview(tmp_path_factory):
    """Its subtitles name nobody. The participant says "mine", and the other "yours"."""
    folder, truth = tmp_path_factory.mktemp("interview"), synthetic_interview(utterances=4)
    write_audio(folder / "a.wav", truth.mono(np.random.default_rng(0)))
    turns = [(0.5, 3, "I"), (3.5, 6, "P"), (6.5, 8, "I"), (8.5, 12, "P")]
    (folder / "a.rttm").write_text(
        "".join(f"SPEAKER a 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>\n" for a, b, who in turns)
    )
    said = {"P": "mine", "I": "yours"}
    for name, prefix in (("a.vtt", ""), ("named.vtt", "<v {}>")):
        cues = [
            f"00:{a:06.3f} --> 00:{b:06.3f}\n{prefix.format(who)}{said[who]}" for a, b, who in turns
        ]
        (folder / name).write_text("\n\n".join(["WEBVTT", *cues]))
    (folder / "a.txt").write_text("mine yours")
    grid = textgrid.Textgrid()
    for tier, who, words in [
        ("P - words", "P", "mine"),
        ("P - phones", "P", "M"),
        ("I", "I", "so"),
    ]:
        own = [(a, b, f"{words}{a:g}") for a, b, label in turns if label == who]
        grid.addTier(textgrid.IntervalTier(tier, own, 0, 12))
    grid.save(str(folder / "a.TextGrid"), "long_textgrid", True)
    return folder


def test_turns_give_their_text_or_say_whose_a_timed_line_is(interview):
    table = {"file": ["a.wav"], "speaker": ["s"]}
    keys = {"path": interview, "participant": "P", "preprocess": {"speech": False}}
    assert texts(table, turns=interview / "named.vtt", **keys)[0] == {"a.wav": "mine mine"}
    assert texts(table, turns=interview / "a.TextGrid", **keys)[0] == {"a.wav": "mine3.5 mine8.5"}
    keys["turns"] = interview / "a.rttm"
    assert texts(table, transcripts=interview / "{stem}.vtt", **keys)[0] == {"a.wav": "mine mine"}
    stamped = {"text": ["[0:00] yours\n[0:03] mine\n[0:06] yours\n[0:08] mine"]}
    assert texts(table | stamped, **keys)[0] == {"a.wav": "mine mine"}
    assert texts(table, **keys)[1] == {"a.wav": "has no words in its transcript"}


def test_segments_get_the_lines_of_their_time_and_no_untimed_text_of_both(interview):
    table = {"file": "a.wav", "speaker": ["x", "y"], "start": [0, 3.2], "end": [3.2, 6.2]}
    keys = {"path": interview, "preprocess": {"speech": False}}
    found, _ = texts(table, transcripts=interview / "{stem}.vtt", **keys)
    assert list(found.values()) == ["yours", "mine"]
    found, lacking = texts(table, transcripts=interview / "{stem}.txt", **keys)
    assert found == {}
    assert all("several speakers" in reason for reason in lacking.values())


def test_a_trimmed_recording_still_needs_its_participants_label(interview):
    (interview / "s.vtt").write_text((interview / "named.vtt").read_text())
    table = {"file": ["a.wav"], "speaker": ["s"], "start": [0.2], "end": [11]}
    keys = {"path": interview, "transcripts": interview / "{speaker}.vtt"}
    assert "'participant'" in texts(table, **keys)[1]["a.wav@0.2"]


def test_a_speakers_transcript_is_of_all_their_seconds(interview):
    table = {"file": "a.wav", "speaker": "a", "start": [0, 4], "end": [3, 6], "t": 1}
    keys = {"path": interview, "preprocess": {"speech": False}, "traits": ["t"]}
    corpus = vt.Corpus.from_frame(
        pd.DataFrame(table), transcripts=interview / "{speaker}.txt", **keys
    )
    joined = clip_passages(corpus.transcripts, [("c", "a.wav@0"), ("c", "a.wav@4")])
    assert joined == {"c": Passage("mine yours", "", 5)}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "need transcripts"),
        ({"transcripts": "auto"}, "needs audio"),
        ({"transcripts": "text/{name}.txt"}, "no pattern of files"),
        ({"transcripts": "corected/{stem}.txt"}, "folder .* does not exist"),
        ({"participant": "P"}, "Name those too"),
        ({"transcripts": "turns"}, "needs files under 'turns'"),
        ({"language": "English"}, "ISO 639"),
        ({"features": ["words@time_warp"]}, "no audio to augment"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(vt.InputError, match=message):
        texts({"speaker": ["a"]}, **keys)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("blank", ["", "\r\n", "\xa0 "])
def test_a_blank_file_gives_way_to_the_next_source(tmp_path, caplog, blank, encoding):
    (tmp_path / "a.txt").write_bytes(blank.encode(encoding))
    (tmp_path / "b.txt").write_text("No")
    (tmp_path / "all.csv").write_text("speaker,text\na,Yes\nb,Maybe\n")
    origins = [tmp_path / "{speaker}.txt", tmp_path / "all.csv"]
    assert texts({"speaker": ["a", "b"]}, transcripts=origins) == ({"a": "Yes", "b": "No"}, {})
    assert not caplog.records
