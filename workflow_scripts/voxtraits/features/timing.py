"""How fast someone speaks, how they pause, and how they take turns."""

from collections.abc import Callable, Sequence

import numpy as np
import parselmouth
from scipy.signal import find_peaks

from voxtraits.audio.channels import FRAME_SECONDS, frame_power
from voxtraits.audio.spans import Span, common, longer, merged, total, touching, where, without
from voxtraits.audio.talk import SAME_TURN_SECONDS, Talk
from voxtraits.features.base import TalkExtractor
from voxtraits.features.turn_taking import own_turns

# A shorter silence is part of a consonant.
MIN_PAUSE_SECONDS = 0.2
# Sound reaches down to so far below the loudest speech, or in noise, to so far above that. It is
# speech if it rises to within PEAK_DB somewhere, which a breath does not.
SOUND_DB, ABOVE_NOISE_DB, LEAST_SOUND_DB, PEAK_DB = 35, 8, 12, 25
# A syllable is a voiced peak of intensity, with dips this deep around it (de Jong and Wempe 2009).
DIP_DB = 2
PITCH_FLOOR_HZ, PITCH_STEP_SECONDS, VOICING = 50, 0.02, 0.25

SPEAKING = (
    *("speech_rate", "articulation_rate", "pauses_per_minute", "pause_seconds"),
    *("pause_seconds_sd", "pause_share", "run_seconds"),
)
TURN_TAKING = (
    *("turn_seconds", "turn_seconds_sd", "turns_per_minute", "response_gap_seconds"),
    *("response_gap_seconds_sd", "early_start_share", "overlap_share", "talk_share"),
)


class Timing(TalkExtractor):
    name = "timing"
    width = len(SPEAKING) + len(TURN_TAKING)
    interpretable = True
    description = (
        "the timing of each uncut recording: syllable rates (de Jong and Wempe 2009), pauses of "
        f"{MIN_PAUSE_SECONDS:g} s or more, and any turn-taking"
    )
    citation = (
        "de Jong, N. H. and Wempe, T. (2009). Praat script to detect syllable nuclei and measure "
        "speech rate automatically. Behavior Research Methods 41(2), 385\N{EN DASH}390."
    )

    def __init__(self) -> None:
        self.names = [*SPEAKING, *TURN_TAKING]

    def of_talk(self, talk: Talk, load: Callable[[str], np.ndarray], rate: int) -> np.ndarray:
        levels, peaks = [], []
        for piece in talk.pieces:
            samples = load(piece.audio)
            power = frame_power(samples[:, None], rate)[:, 0]
            levels.append(10 * np.log10(np.convolve(power, [0.5, 0.5])[:-1] + 1e-20))
            peaks.append(piece.start + _syllables(samples, rate))
        sounds, strong = _sounding(talk, levels)
        syllables = np.concatenate(peaks)
        values = _speaking(talk, sounds, syllables[_covered(syllables, strong)])
        values |= _turn_taking(talk) if talk.others else {}
        return np.array([values.get(name, np.nan) for name in self.names])


def _syllables(samples: np.ndarray, rate: int) -> np.ndarray:
    """The times of their nuclei."""
    # Praat needs a little more than the shortest recording.
    sound = parselmouth.Sound(np.pad(samples, (0, rate // 4)).astype(float), rate)
    intensity = sound.to_intensity(PITCH_FLOOR_HZ, FRAME_SECONDS)
    times = intensity.xs()[find_peaks(intensity.values[0], prominence=DIP_DB)[0]]
    pitch = sound.to_pitch_ac(PITCH_STEP_SECONDS, PITCH_FLOOR_HZ, voicing_threshold=VOICING)
    return np.asarray(times[np.interp(times, pitch.xs(), pitch.selected_array["frequency"]) > 0])


def _sounding(talk: Talk, levels: Sequence[np.ndarray]) -> tuple[list[Span], list[Span]]:
    """When anyone speaks, by the participant's level, and when that is near its peak."""
    times = [
        p.start + FRAME_SECONDS * np.arange(len(own))
        for p, own in zip(talk.pieces, levels, strict=True)
    ]
    level = np.concatenate(levels)
    own = level[_covered(np.concatenate(times), without(talk.own, talk.others))]
    top, noise = np.quantile(own if len(own) else level, 0.99), np.quantile(level, 0.05)

    def above(decibels: float) -> list[Span]:
        pairs = zip(talk.pieces, levels, strict=True)
        return merged(s for p, own in pairs for s in where(own > decibels, FRAME_SECONDS, p.start))

    floor = min(max(top - SOUND_DB, noise + ABOVE_NOISE_DB), top - LEAST_SOUND_DB)
    strong = above(max(top - PEAK_DB, floor))
    heard = strong if talk.speech is None else common(strong, talk.speech)
    return touching(above(floor), heard), heard


def _speaking(talk: Talk, sounds: list[Span], syllables: np.ndarray) -> dict[str, float]:
    """Within the participant's turns, from their first to their last sound, and while alone."""
    if talk.others:
        turns = [(turn.start, turn.end) for turn in own_turns(talk.own, talk.others)]
    else:
        # Between a lone participant's turns, someone who has none may speak.
        turns = merged(talk.own, SAME_TURN_SECONDS) if talk.named_by == "turns" else talk.whole
    alone = without(common(turns, talk.whole), talk.others)
    runs = common(merged(sounds, MIN_PAUSE_SECONDS - FRAME_SECONDS), alone)
    if not runs:
        return {}
    # A silence at a turn's edge is no pause.
    edges = {time for span in alone for time in span}
    silences = longer(without(alone, runs), MIN_PAUSE_SECONDS - FRAME_SECONDS)
    pauses = [end - start for start, end in silences if edges.isdisjoint((start, end))]
    count, speaking = _covered(syllables, runs).sum(), total(runs) + sum(pauses)
    return _mean_and_sd("pause_seconds", pauses) | {
        "speech_rate": count / speaking,
        "articulation_rate": count / total(runs),
        "pauses_per_minute": 60 * len(pauses) / speaking,
        "pause_share": sum(pauses) / speaking,
        "run_seconds": total(runs) / len(runs),
    }


def _turn_taking(talk: Talk) -> dict[str, float]:
    own, others = talk.own, talk.others
    turns, both = own_turns(own, others), merged(own + others)
    gaps = [turn.gap for turn in turns if turn.gap is not None]
    return {
        **_mean_and_sd("turn_seconds", [turn.end - turn.start for turn in turns]),
        **_mean_and_sd("response_gap_seconds", gaps),
        "turns_per_minute": 60 * len(turns) / (both[-1][1] - both[0][0]),
        "early_start_share": sum(gap < 0 for gap in gaps) / len(gaps) if gaps else np.nan,
        "overlap_share": total(common(own, others)) / total(own),
        "talk_share": total(own) / (total(own) + total(others)),
    }


def _mean_and_sd(name: str, values: Sequence[float]) -> dict[str, float]:
    spread = {f"{name}_sd": float(np.std(values, ddof=1))} if len(values) > 1 else {}
    return {name: float(np.mean(values)), **spread} if values else {}


def _covered(times: np.ndarray, spans: list[Span]) -> np.ndarray:
    return np.searchsorted(np.ravel(spans), times, "right") % 2 == 1
