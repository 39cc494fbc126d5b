"""The cleaning steps. Each returns the samples that it keeps, and how many it cut before them."""

from dataclasses import replace
from typing import Any

import numpy as np

from voxtraits.audio.bandwidth import narrowed
from voxtraits.audio.samples import CEILING, Unusable, check, levelled, rms
from voxtraits.audio.store import Clip
from voxtraits.audio.workshop import Workshop
from voxtraits.config.audio import Preprocess

FRAME_SECONDS = 0.02


def narrow(samples: np.ndarray, rate: int, settings: Preprocess) -> tuple[np.ndarray, int]:
    assert settings.max_hz
    return narrowed(samples, rate, settings.max_hz)[: len(samples)], 0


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
    top = np.square(samples).max() if settings.equal_level else 1
    loud = np.flatnonzero(power >= top * 10 ** (settings.trim_db / 10))
    if not len(loud):
        raise Unusable(f"has nothing above {settings.trim_db:g} dB; try 'normalize: true'")
    first, last = int(loud[0]) * frame, (int(loud[-1]) + 1) * frame
    first = first if first > settings.trim_seconds * rate else 0
    last = last if len(samples) - last > settings.trim_seconds * rate else len(samples)
    return check(samples[first:last], rate, settings.min_seconds), first


def level(samples: np.ndarray, rate: int, settings: Preprocess) -> tuple[np.ndarray, int]:
    return levelled(samples, rate), 0


CLEANERS = {step.__name__: step for step in (narrow, screen, denoise, normalize, trim, level)}


def clean(shop: Workshop, step: str, clip: Clip) -> Clip:
    store, settings = shop.store, shop.settings

    def work() -> dict[str, Any]:
        samples, cut = CLEANERS[step](store.load(clip.audio), store.rate, settings)
        return {"audio": store.save(samples), "first": cut, "last": cut + len(samples)}

    done = shop.remember(step, (clip.audio, settings.steps()[step]), work)
    parts = clip.parts_between(done["first"] / store.rate, done["last"] / store.rate)
    return replace(clip, audio=done["audio"], parts=parts)
