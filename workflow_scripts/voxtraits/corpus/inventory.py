"""Account for every recording: it is in a clip, or excluded with a reason."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from voxtraits.audio.store import Batch, Clip, Part
from voxtraits.audio.talk import Talk
from voxtraits.audio.twins import Heard, Twins, find_twins
from voxtraits.corpus.recordings import Recording
from voxtraits.corpus.talk_tables import speech_table, turn_table
from voxtraits.errors import InputError
from voxtraits.names import LINK_COLUMN

SAME_AUDIO = "is the same audio as"


@dataclass
class Inventory:
    """`parts` has a row for each stretch of a recording in a clip. `sounds` are those kept.

    `turns` has a row for each stretch of one person's speech, and `speech` for each speaker.
    """

    parts: pd.DataFrame
    excluded: pd.DataFrame
    properties: pd.DataFrame
    sounds: list[Heard]
    turns: pd.DataFrame
    speech: pd.DataFrame


def take_inventory(
    recordings: Mapping[str, Recording],
    batches: Sequence[Batch],
    unfit: Mapping[str, str],
    skipped: Sequence[tuple[str, str]] = (),
) -> Inventory:
    """`unfit` has feature tables' reasons against recordings, and `skipped` unlisted files.

    Without batches there is no audio, and each recording is a clip of unknown length.
    """
    bare = (Clip(name, "", ("", ""), [Part(name, math.nan, math.nan)]) for name in recordings)
    batches = batches or [Batch(list(bare))]
    properties = {name: row for batch in batches for name, row in batch.properties.items()}
    excluded = [pair for batch in batches for pair in batch.excluded]
    talks = {name: talk for batch in batches for name, talk in batch.talk.items()}
    sounds = _heard(recordings, properties, talks)
    decoded = [sound.recording for sound in sounds]
    twins = find_twins(sounds, [recording.speaker for recording in decoded])
    unfit, rows = {**unfit, **_same_audio(decoded, twins)}, []
    for clip in (clip for batch in batches for clip in batch.clips):
        if culprit := next(
            (part.recording for part in clip.parts if part.recording in unfit), None
        ):
            other = f"was joined with {culprit}, which is excluded"
            excluded += [(part.recording, unfit.get(part.recording, other)) for part in clip.parts]
        else:
            rows += [
                (clip.id, clip.audio, part.recording, part.start, part.end) for part in clip.parts
            ]
    parts = pd.DataFrame(rows, columns=["clip", "audio", "recording", "start", "end"])
    parts["seconds"] = parts["end"] - parts["start"]
    order = {name: number for number, name in enumerate(recordings)}
    parts = parts.iloc[parts["recording"].map(order).argsort(kind="stable")]
    parts.insert(1, "speaker", [recordings[name].speaker for name in parts["recording"]])
    parts.insert(2, "file", [recordings[name].file for name in parts["recording"]])
    if linked := _linked(decoded, twins):
        parts[LINK_COLUMN] = parts["speaker"].map(linked)
    listed = sorted(dict.fromkeys(excluded), key=lambda pair: order[pair[0]])
    left_out = [(recordings[name].file or name, why) for name, why in listed]
    measured = pd.DataFrame([{"recording": name} | properties.get(name, {}) for name in recordings])
    return Inventory(
        parts.reset_index(drop=True),
        pd.DataFrame([*left_out, *skipped], columns=["file", "reason"]),
        measured.drop(columns=["content", "signature"], errors="ignore"),
        [sound for sound in sounds if sound.recording.id not in unfit],
        turn_table(recordings, talks),
        speech_table(recordings, talks, measured, parts),
    )


def check_losses(inventory: Inventory, max_excluded: float) -> None:
    total = len(inventory.properties)
    lost = total - inventory.parts["recording"].nunique()
    if lost > max_excluded * total or lost == total:
        kinds = inventory.excluded["reason"].str.replace(r"([:(]| as ).*", "", regex=True)
        reasons = [
            f"  {len(rows)} like {rows['file'].iloc[0]}, which {rows['reason'].iloc[0]}"
            for _, rows in sorted(inventory.excluded.groupby(kinds), key=lambda g: -len(g[1]))[:10]
        ]
        raise InputError(
            f"{lost} of {total} recordings are unusable, more than max_excluded "
            f"({max_excluded:g}). Mend them, or raise the dataset's max_excluded.\n"
            + "\n".join(reasons)
        )


def _heard(
    recordings: Mapping[str, Recording],
    properties: Mapping[str, Mapping[str, float | str]],
    talks: Mapping[str, Talk],
) -> list[Heard]:
    return [
        Heard(recordings[name], str(row["content"]), str(row["signature"]), talks[name].own)
        for name in recordings
        if "content" in (row := properties.get(name, {}))
    ]


def _same_audio(found: Sequence[Recording], twins: Twins) -> dict[str, str]:
    return {
        found[own].id: f"{SAME_AUDIO} {found[twin].file}, filed under speaker {found[twin].speaker}"
        for own, twin in twins.copies.items()
    }


def _linked(found: Sequence[Recording], twins: Twins) -> dict[str, str]:
    """Speakers whose recordings overlap, each with the first of their group."""
    groups: dict[str, set[str]] = {}
    for pair in twins.overlaps:
        speakers = {found[position].speaker for position in pair}
        group = speakers.union(*(groups.get(speaker, ()) for speaker in speakers))
        groups |= dict.fromkeys(group, group)
    return {speaker: min(group) for speaker, group in groups.items()}
