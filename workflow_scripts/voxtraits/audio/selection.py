"""The chain's second step: keep the participant's speech, and never blend two people."""

from dataclasses import replace
from typing import Any

import soxr

from voxtraits.audio import detector
from voxtraits.audio.concatenate import plan_clips
from voxtraits.audio.samples import Unusable
from voxtraits.audio.spans import common, merged, total
from voxtraits.audio.store import Clip
from voxtraits.audio.talk import MAIN_VOICE, MAX_OTHERS_SHARE, Talk, lesser_share
from voxtraits.audio.voices import Unit, find_voices, make_units
from voxtraits.audio.workshop import Workshop, numbered

# With less on the other channels, they are not where a second person is.
MIN_OTHER_CHANNEL_SHARE = 0.02


def listen(shop: Workshop, talk: Talk) -> Talk:
    """With the speech that the detector hears and, where nothing has told them, its voices."""
    settings, is_auto = shop.settings, talk.named_by == "auto"
    if talk.named_by == "turns":
        needs_voices = False
    elif talk.named_by == "channel":
        needs_voices = total(talk.others) < MIN_OTHER_CHANNEL_SHARE * total(talk.own)
    else:
        needs_voices = lesser_share(talk.own, talk.others) < MAX_OTHERS_SHARE
    checks = settings.speech and settings.voices
    if not talk.named_by and (needs_voices or not checks):
        talk = Talk(talk.pieces)
    if not (settings.speech or is_auto):
        return talk
    wants_voices = is_auto or (checks and needs_voices)
    source = [vars(piece) for piece in talk.pieces], wants_voices, is_auto
    heard = shop.remember("listen", source, lambda: _hear(shop, talk, wants_voices))
    speech, *voices = ([(a, b) for a, b in own] for own in [heard["speech"], *heard["voices"]])
    if len(voices) > 1 or not talk.turns:
        turns = {f"voice{number + 1}": own for number, own in enumerate(voices or [speech])}
        named = talk.participant.casefold() if is_auto else MAIN_VOICE
        talk = Talk(talk.pieces, turns, named, "auto" if is_auto else "")
    return replace(talk, speech=speech)


def select(shop: Workshop, name: str, talk: Talk, clips: list[Clip]) -> list[Clip]:
    """`clips` are the recording's pieces. They stay as they are where all of it is kept."""
    _check_participant(talk)
    kept = talk.kept(shop.settings.max_pause_seconds)
    if kept == talk.whole:
        return clips
    if total(kept) < shop.settings.min_seconds:
        raise Unusable(f"has too little speech: {total(kept):.2f} s")
    excerpts = [
        (clip, start - piece.start, end - piece.start)
        for clip, piece in zip(clips, talk.pieces, strict=True)
        for start, end in common(kept, [(piece.start, piece.end)])
    ]
    longest = 1000 * shop.settings.max_seconds
    groups = plan_clips([round(1000 * (b - a)) for _, a, b in excerpts], longest / 2, longest)
    return [
        shop.join(own, excerpts[group.start : group.stop], level=False)
        for own, group in zip(numbered(name, len(groups)), groups, strict=True)
    ]


def _check_participant(talk: Talk) -> None:
    if talk.speech == []:
        raise Unusable("has no speech (for other sounds, turn the speech check off)")
    if talk.turns and talk.participant not in talk.turns:
        raise Unusable(f"has no voice '{talk.participant}': it has {', '.join(talk.turns)}")
    if talk.named_by or (share := lesser_share(talk.own, talk.others)) < MAX_OTHERS_SHARE:
        return
    if MAIN_VOICE in talk.turns:
        raise Unusable(
            f"has a second voice: {share:.0%} of the speech. Name the participant with 'turns' "
            "and 'participant', or try 'turns: auto'. If it is one person, turn the voice check off"
        )
    raise Unusable(
        f"has a second voice on another channel: {share:.0%} of the speech. Name the "
        "participant's with 'channel'"
    )


def _hear(shop: Workshop, talk: Talk, wants_voices: bool) -> dict[str, Any]:
    """Only one piece's samples are in memory at a time."""
    speech, units, rate = list[detector.Stretch](), list[Unit](), shop.store.rate
    for piece in talk.pieces:
        samples = shop.store.load(piece.audio)
        samples = samples if rate == detector.RATE else soxr.resample(samples, rate, detector.RATE)
        heard = list(detector.find_speech(samples, piece.start))
        speech += heard
        if wants_voices:
            units += make_units(samples, piece.start, heard)
    expects_two = talk.named_by == "auto"
    voices = find_voices(speech, units, expects_two=expects_two) if wants_voices and speech else []
    return {"speech": merged((s.start, s.end) for s in speech), "voices": voices}
