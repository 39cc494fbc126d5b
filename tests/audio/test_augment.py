import numpy as np
import pytest
import soxr
from scipy.signal import welch
from support import RATE, speech
from voxtraits.audio.augment import augment, istft, mask, stft, time_warp
from voxtraits.config.audio import AugmentSizes

METHODS = ["time_warp", "time_mask", "frequency_mask"]
NOISE = np.random.default_rng(0).normal(0, 0.1, 2 * RATE).astype(np.float32)


def test_the_round_trip_returns_the_signal():
    np.testing.assert_allclose(
        istft(stft(speech(), RATE), RATE, len(speech())), speech(), atol=1e-5
    )


def test_a_frequency_mask_removes_its_band_and_leaves_the_rest():
    masked = istft(mask(stft(NOISE, RATE), slice(None), slice(64, 96)), RATE, len(NOISE))
    (hz, before), (_, after) = welch(NOISE, RATE), welch(masked, RATE)
    assert (after / before)[(hz > 2200) & (hz < 2800)].max() < 1e-4
    np.testing.assert_allclose((after / before)[(hz < 1800) | (hz > 3200)], 1, atol=0.01)


def test_a_time_mask_removes_its_stretch_and_leaves_the_rest():
    masked = istft(mask(stft(NOISE, RATE), slice(100, 150), slice(None)), RATE, len(NOISE))
    assert masked[103 * 128 : 147 * 128].std() < 1e-3 * NOISE.std()
    np.testing.assert_allclose(masked[: 97 * 128], NOISE[: 97 * 128], atol=1e-5)


@pytest.mark.parametrize("frames", [-40, 25])
def test_the_warp_moves_a_click_by_the_stated_amount(frames):
    click = np.zeros(2 * RATE, np.float32)
    click[125 * 128] = 1
    warped = istft(time_warp(stft(click, RATE), 125, 125 + frames), RATE, len(click))
    assert np.average(np.arange(len(click)), weights=warped**2) / 128 == pytest.approx(
        125 + frames, abs=1
    )


def test_the_warp_keeps_pitch_and_level():
    tone = np.sin(2 * np.pi * 220 * np.arange(2 * RATE) / RATE).astype(np.float32)
    warped = istft(time_warp(stft(tone, RATE), 100, 140), RATE, len(tone))
    assert np.abs(np.fft.rfft(warped)).argmax() / 2 == 220
    assert warped.std() == pytest.approx(tone.std(), rel=0.03)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1600, 30001])
def test_copies_keep_the_length_and_stay_within_16_bits(method, size):
    loud = speech()[:size] / np.abs(speech()[:size]).max()
    copy = augment(loud, RATE, method, AugmentSizes(), np.random.default_rng(0))
    assert copy.shape == loud.shape
    assert np.abs(copy).max() <= 32767 / 32768
    assert not np.allclose(copy, loud, atol=1e-4)


def test_frequency_masks_stay_inside_the_bandwidth():
    narrow = soxr.resample(NOISE, 8000, RATE)
    for seed in range(20):
        copy = augment(narrow, RATE, "frequency_mask", AugmentSizes(), np.random.default_rng(seed))
        assert copy.var() < 0.99 * narrow.var()
