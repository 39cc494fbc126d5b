"""Spectrogram augmentation (Zaferani et al. 2021), back to a waveform of the same length."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from voxtraits.audio.samples import limit
from voxtraits.config.audio import AugmentSizes

HOP_SECONDS = 0.008
OVERLAP = 4
MASK_DB = -80
BANDWIDTH_DB = -50


def stft(samples: np.ndarray, rate: int) -> np.ndarray:
    """Hann frames of 32 ms, shaped (frames, bins). Frame t is centred on sample t * hop."""
    hop = _hop(rate)
    padded = np.pad(samples, (OVERLAP * hop // 2, OVERLAP * hop))
    return fft.rfft(sliding_window_view(padded, OVERLAP * hop)[::hop] * _window(hop))


def istft(spectrum: np.ndarray, rate: int, length: int) -> np.ndarray:
    """Weighted overlap-add, which undoes `stft` exactly."""
    hop = _hop(rate)
    window = _window(hop).reshape(OVERLAP, hop)
    frames = fft.irfft(spectrum).reshape(-1, OVERLAP, hop) * window
    total, weight = np.zeros((2, len(frames) + OVERLAP - 1, hop), np.float32)
    for i in range(OVERLAP):
        total[i : i + len(frames)] += frames[:, i]
        weight[i : i + len(frames)] += window[i] ** 2
    kept = slice(OVERLAP * hop // 2, OVERLAP * hop // 2 + length)
    return total.ravel()[kept] / weight.ravel()[kept]


def time_warp(spectrum: np.ndarray, source: float, target: float) -> np.ndarray:
    """Move frame `source` to `target`, and stretch both sides linearly.

    Magnitudes are interpolated. Phases advance as at the source (a phase vocoder), locked
    to the nearest spectral peak, so that pitch and level stay.
    """
    last = len(spectrum) - 1
    position = np.interp(np.arange(last + 1), [0, target, last], [0, source, last])
    before = np.minimum(position.astype(int), last - 1)
    share = (position - before).astype(np.float32)[:, None]
    size, phase = np.abs(spectrum), np.angle(spectrum)
    size = (1 - share) * size[before] + share * size[before + 1]
    nearest = np.rint(position).astype(int)
    # Skipping or repeating a frame breaks the phase. `turn` carries the correction forward.
    turn, turns = np.zeros(size.shape[1], np.float32), np.zeros_like(size)
    peaks = _nearest_peaks(size)
    for frame in range(1, last + 1):
        expected = max(nearest[frame] - 1, 0)
        turn = turns[frame] = (turn + phase[nearest[frame - 1]] - phase[expected])[peaks[frame]]
    turns += phase[nearest]
    return size * (np.cos(turns) + 1j * np.sin(turns))


def mask(spectrum: np.ndarray, frames: slice, bins: slice) -> np.ndarray:
    """Bring a band down to 80 dB below the spectrogram's maximum."""
    floor = np.abs(spectrum).max() * 10 ** (MASK_DB / 20)
    masked = spectrum.copy()
    masked[frames, bins] *= floor / np.maximum(np.abs(spectrum[frames, bins]), floor)
    return masked


def augment(
    samples: np.ndarray, rate: int, method: str, sizes: AugmentSizes, rng: np.random.Generator
) -> np.ndarray:
    """A random copy. Its shift or mask is between half of the largest size and all of it."""
    spectrum = stft(samples, rate)
    frames, share = len(samples) // _hop(rate), rng.uniform(0.5, 1)
    if method == "time_warp":
        reach = min(sizes.warp_seconds / HOP_SECONDS, frames / 4)
        source = rng.uniform(1.5 * reach, frames - 1.5 * reach)
        spectrum = time_warp(spectrum, source, source + rng.choice([-1, 1]) * share * reach)
    elif method == "time_mask":
        width = share * min(sizes.mask_seconds / HOP_SECONDS, frames / 5)
        spectrum = mask(spectrum, _random_band(frames, width, rng), slice(None))
    else:
        power = np.square(np.abs(spectrum)).mean(axis=0)
        bins = int(np.flatnonzero(power >= power.max() * 10 ** (BANDWIDTH_DB / 10))[-1]) + 1
        width = share * min(sizes.mask_hz * HOP_SECONDS * OVERLAP, bins / 2)
        spectrum = mask(spectrum, slice(None), _random_band(bins, width, rng))
    return limit(istft(spectrum, rate, len(samples)))


def _hop(rate: int) -> int:
    return round(HOP_SECONDS * rate)


def _window(hop: int) -> np.ndarray:
    return np.hanning(OVERLAP * hop + 1)[:-1].astype(np.float32)


def _random_band(size: int, width: float, rng: np.random.Generator) -> slice:
    count = max(round(width), 1)
    first = int(rng.integers(size - count + 1))
    return slice(first, first + count)


def _nearest_peaks(size: np.ndarray) -> np.ndarray:
    """For each bin, the local maximum that it leans on."""
    bins = np.arange(size.shape[1], dtype=np.int16)
    rising = np.diff(size, append=np.float32(-1)) > 0
    is_peak = ~rising & np.pad(rising[:, :-1], ((0, 0), (1, 0)), constant_values=True)
    left = np.maximum.accumulate(np.where(is_peak, bins, 0), axis=1)
    right = np.minimum.accumulate(np.where(is_peak, bins, bins[-1])[:, ::-1], axis=1)[:, ::-1]
    return np.where(rising, right, left)
