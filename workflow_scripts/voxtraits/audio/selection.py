"""The chain's second step: keep the participant's speech, and never blend two people."""

from dataclasses import replace
from typing import Any

import soxr

from voxtraits.audio import detector
from voxtraits.audio.concatenate import plan_clips
from voxtraits.audio.samples import Unusable
from voxtraits.audio.spans import Span, common, merged, total
from voxtraits.audio.store import Clip
from voxtraits.audio.talk import MAIN_VOICE, MAX_OTHERS_SHARE, Talk, lesser_share
from voxtraits.audio.voices import Unit, find_voices, make_units
from voxtraits.audio.workshop import Workshop, numbered

# Nobody is talked over for more of their time. The turns or the channels are then misread.
MAX_OVERLAP_SHARE = 0.5
ONE_PERSON = "If it is one person, turn the voice check off"


def listen(shop: Workshop, talk: Talk) -> Talk:
    """With the speech that the detector hears and, where nothing has told them, its voices."""
    settings = shop.settings
    checks = settings.speech and settings.voices
    if talk.named_by == "auto":
        return _by_voices(shop, talk)
    if not checks:
        talk = talk if talk.named_by else Talk(talk.pieces)
        return _with_speech(shop, talk) if settings.speech else talk
    if talk.named_by and talk.has_two_sides:
        return _with_speech(shop, talk)
    if talk.named_by == "turns":
        # They may be another thing's times, or have pauses that were taken for speech.
        speech, *voices = _hear(shop, talk, within=talk.own)
        is_mixed = len(voices) > 1 and lesser_share(*voices[:2]) >= MAX_OTHERS_SHARE
        if is_mixed:
            raise Unusable(f"has a second voice within the participant's turns. {ONE_PERSON}")
        return replace(talk, speech=speech)
    if not talk.named_by and lesser_share(talk.own, talk.others) >= MAX_OTHERS_SHARE:
        heard = _with_speech(shop, talk)
        spoken = (common(side, heard.speech or []) for side in (talk.own, talk.others))
        if lesser_share(*spoken) >= MAX_OTHERS_SHARE:
            return heard
    by_voices = _by_voices(shop, talk)
    has_one = len(by_voices.turns) == 1
    return replace(talk, speech=by_voices.speech) if talk.named_by and has_one else by_voices


def _with_speech(shop: Workshop, talk: Talk) -> Talk:
    (speech,) = _hear(shop, talk, within=[])
    if not talk.turns:
        return Talk(talk.pieces, {MAIN_VOICE: speech}, MAIN_VOICE, speech=speech)
    return replace(talk, speech=speech)


def _by_voices(shop: Workshop, talk: Talk) -> Talk:
    speech, *voices = _hear(shop, talk, within=talk.whole)
    turns = {f"voice{number + 1}": own for number, own in enumerate(voices or [speech])}
    if talk.named_by == "auto":
        return Talk(talk.pieces, turns, talk.participant.casefold(), "auto", speech)
    return Talk(talk.pieces, turns, MAIN_VOICE, speech=speech)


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
    if talk.named_by and total(common(talk.own, talk.others)) > MAX_OVERLAP_SHARE * total(talk.own):
        others = ", ".join(label for label in talk.turns if label != talk.participant)
        raise Unusable(f"has others speak during most of the participant's speech: {others}")
    if talk.named_by or (share := lesser_share(talk.own, talk.others)) < MAX_OTHERS_SHARE:
        return
    if MAIN_VOICE in talk.turns:
        raise Unusable(
            f"has a second voice: {share:.0%} of the speech. Name the participant with 'turns' "
            f"and 'participant', or try 'turns: auto'. {ONE_PERSON}"
        )
    raise Unusable(
        f"has a second voice on another channel: {share:.0%} of the speech. Name the "
        "participant's with 'channel'"
    )


def _hear(shop: Workshop, talk: Talk, *, within: list[Span]) -> list[list[Span]]:
    """All the speech, and then each voice that is heard `within` those times."""
    expects_two, rate = talk.named_by == "auto", shop.store.rate

    def work() -> dict[str, Any]:
        speech, judged, units = list[Span](), list[detector.Stretch](), list[Unit]()
        # Only one piece's samples are in memory at a time.
        for piece in talk.pieces:
            samples = shop.store.load(piece.audio)
            if rate != detector.RATE:
                samples = soxr.resample(samples, rate, detector.RATE)
            heard = list(detector.find_speech(samples, piece.start))
            speech += [(stretch.start, stretch.end) for stretch in heard]
            wanted = common(within, [(piece.start, piece.end)])
            own = [
                replace(stretch, start=start, end=end)
                for stretch in heard
                for start, end in common(wanted, [(stretch.start, stretch.end)])
            ]
            judged += own
            units += make_units(samples, piece.start, own) if own else []
        voices = find_voices(judged, units, expects_two=expects_two) if judged else []
        return {"spans": [merged(speech), *voices]}

    source = [vars(piece) for piece in talk.pieces], within, expects_two
    found = shop.remember("listen", source, work)["spans"]
    return [[(start, end) for start, end in own] for own in found]
