"""Who spoke when, and how much of each speaker's sound was kept."""

from collections.abc import Mapping

import pandas as pd

from voxtraits.audio.spans import common, total
from voxtraits.audio.talk import Talk
from voxtraits.corpus.recordings import Recording

TURN_COLUMNS = ["recording", "speaker", "voice", "is_participant", "start", "end"]


def turn_table(recordings: Mapping[str, Recording], talks: Mapping[str, Talk]) -> pd.DataFrame:
    rows = [
        (name, recording.speaker, voice, voice == talk.participant, start, end)
        for name, recording in recordings.items()
        if (talk := talks.get(name))
        for start, end, voice in sorted(
            (*span, voice) for voice, own in talk.turns.items() for span in common(own, talk.whole)
        )
    ]
    return pd.DataFrame(rows, columns=TURN_COLUMNS).round(3)


def speech_table(
    recordings: Mapping[str, Recording],
    talks: Mapping[str, Talk],
    properties: pd.DataFrame,
    parts: pd.DataFrame,
) -> pd.DataFrame:
    """`properties` and `parts` are the inventory's. The others' seconds are among the dropped."""
    table = properties.set_index("recording").reindex(columns=["seconds"])
    table["kept_seconds"] = parts.groupby("recording")["seconds"].sum()
    table["dropped_seconds"] = (table["seconds"] - table["kept_seconds"].fillna(0)).clip(lower=0)
    table["others_seconds"] = pd.Series({k: total(t.others) for k, t in talks.items()}, dtype=float)
    speakers = pd.Series({name: r.speaker for name, r in recordings.items()}, name="speaker")
    return table.groupby(speakers, sort=False).sum().round(2).reset_index()
