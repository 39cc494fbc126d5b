"""How high a recording's sound reaches, whatever its sample rate says."""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

SIZE = 512
# A filter ends the spectrum in a cliff, where speech itself only slopes.
CLIFF_DB, CLIFF_HZ, LOWEST_HZ = 25, 500, 2500
# Bandwidths this close count as one.
SAME_SHARE = 0.9


def coarse_spectrum(samples: np.ndarray) -> np.ndarray:
    """Summed power, which adds up over a recording's pieces."""
    frames = np.pad(samples, (0, -len(samples) % SIZE)).reshape(-1, SIZE)
    return np.square(np.abs(np.fft.rfft(frames * np.blackman(SIZE)))).sum(axis=0)


def bandwidth_hz(power: np.ndarray, rate: int, original_rate: int) -> float:
    """The first frequency above which all is a cliff lower, or else as high as the rates allow."""
    hz, level = np.fft.rfftfreq(SIZE, 1 / rate), 10 * np.log10(power + 1e-30)
    width, highest = round(CLIFF_HZ / hz[1]), min(rate, original_rate) / 2
    below = sliding_window_view(np.pad(level, (width, 0), "edge"), width + 1).max(axis=1)
    above = np.maximum.accumulate(level[::-1])[::-1]
    cliffs = hz[(below - above > CLIFF_DB) & (hz >= LOWEST_HZ) & (hz < SAME_SHARE * highest)]
    return float(cliffs[0]) if len(cliffs) else highest


def narrowed(samples: np.ndarray, rate: int, max_hz: float) -> np.ndarray:
    """As if it had been recorded at twice that frequency."""
    return np.asarray(soxr.resample(soxr.resample(samples, rate, 2 * max_hz), 2 * max_hz, rate))
