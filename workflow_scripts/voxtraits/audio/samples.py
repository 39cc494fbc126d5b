"""Checks and measures on arrays of samples, where full scale is 1."""

import numpy as np

# The largest value that survives conversion to 16-bit integers.
CEILING = 32767 / 32768
PAUSE_SECONDS = 0.2
# The usual level of speech in telephony's tests, which leaves room for its peaks.
SPEECH_DB = -26


class Unusable(Exception):
    """A recording that is left out. The message is the reason, worded to follow its name."""


def check(samples: np.ndarray, rate: int, min_seconds: float) -> np.ndarray:
    if len(samples) < min_seconds * rate:
        raise Unusable(f"is too short: {len(samples) / rate:.2f} s, under {min_seconds:g} s")
    if not np.isfinite(samples).all():
        raise Unusable("holds samples that are not numbers")
    if np.ptp(samples) < 2 / 32768:
        raise Unusable("is silent")
    return samples


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(np.square(samples, dtype=float).mean()))


def limit(samples: np.ndarray) -> np.ndarray:
    """Scale down, without distortion, whatever would overflow 16 bits."""
    peak = float(np.abs(samples).max())
    return samples if peak <= CEILING else (samples * (CEILING / peak)).clip(-CEILING, CEILING)


def levelled(samples: np.ndarray, rate: int) -> np.ndarray:
    """With its loud frames at `SPEECH_DB`, so that neither the gain nor the pauses matter."""
    frame = min(rate // 50, len(samples))
    power = samples[: len(samples) // frame * frame].reshape(-1, frame).var(axis=1, dtype=float)
    speech = power[power >= power.mean() / 30].mean()
    return samples * np.float32(10 ** (SPEECH_DB / 20) / np.sqrt(speech or 1))


def downmix(samples: np.ndarray) -> np.ndarray:
    """Average the channels that carry sound (within 20 dB of the loudest), turned into phase."""
    if samples.shape[1] == 1:
        return samples[:, 0]
    products = samples.T.astype(float) @ samples
    energy = products.diagonal()
    weights = np.where(products[energy.argmax()] < 0, -1, 1) * (energy >= energy.max() / 100)
    return samples @ (weights / np.abs(weights).sum()).astype(np.float32)


def quietest_point(samples: np.ndarray, rate: int) -> int:
    """The middle of the stretch of `PAUSE_SECONDS` with the least energy."""
    width = min(int(PAUSE_SECONDS * rate), len(samples) // 2)
    power = np.square(samples, dtype=float).reshape(len(samples), -1).sum(axis=1)
    total = np.cumsum(power)
    return int((total[width:] - total[:-width]).argmin()) + width // 2
