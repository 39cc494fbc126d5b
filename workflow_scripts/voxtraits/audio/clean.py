"""The cleaning steps of Lampe 2023. Each returns the samples kept and how many it cut before."""

import numpy as np

from voxtraits.audio.samples import CEILING, Unusable, check, rms
from voxtraits.config.audio import Preprocess

FRAME_SECONDS = 0.02


def screen(samples: np.ndarray, rate: int, settings: Preprocess) -> tuple[np.ndarray, int]:
    """Speech has pauses, so a high RMS means constant loud noise."""
    if settings.max_rms and (level := rms(samples)) > settings.max_rms:
        raise Unusable(f"is too noisy: RMS {level:.2f}, over {settings.max_rms:g}")
    return samples, 0


def denoise(samples: np.ndarray, rate: int, settings: Preprocess) -> tuple[np.ndarray, int]:
    from noisereduce import reduce_noise

    cleaned = reduce_noise(samples, rate, stationary=False, chunk_size=None)
    return check(cleaned, rate, settings.min_seconds), 0


def normalize(samples: np.ndarray, rate: int, settings: Preprocess) -> tuple[np.ndarray, int]:
    return (samples * (CEILING / np.abs(samples).max())).clip(-CEILING, CEILING), 0


def trim(samples: np.ndarray, rate: int, settings: Preprocess) -> tuple[np.ndarray, int]:
    """Cut a start or end whose 20 ms frames all have an RMS below the threshold, if it is long."""
    frame = int(FRAME_SECONDS * rate)
    power = np.add.reduceat(np.square(samples), np.arange(0, len(samples), frame)) / frame
    loud = np.flatnonzero(power >= 10 ** (settings.trim_db / 10))
    if not len(loud):
        raise Unusable(f"has nothing above {settings.trim_db:g} dB; try 'normalize: true'")
    first, last = int(loud[0]) * frame, (int(loud[-1]) + 1) * frame
    first = first if first > settings.trim_seconds * rate else 0
    last = last if len(samples) - last > settings.trim_seconds * rate else len(samples)
    return check(samples[first:last], rate, settings.min_seconds), first


CLEANERS = {"screen": screen, "denoise": denoise, "normalize": normalize, "trim": trim}
