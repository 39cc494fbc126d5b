"""Where there is speech, by pyannote's segmentation model (Plaquet and Bredin 2023)."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxtraits.audio.spans import where
from voxtraits.errors import InputError
from voxtraits.fingerprint import file_hash

MODEL, FILE = "onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx"
REVISION = "733a93b6473d019a773298e08cefa686894b1854"
SHA256 = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
# Names a copy of that file, for a machine without a network.
VARIABLE = "VOXTRAITS_SPEECH_MODEL"
RATE, WINDOW_SECONDS = 16000, 10
# In samples: the step between the model's frames, and where the first one's step begins.
STEP, OFFSET = 270, 360
# Its classes are nobody, each of three voices, and then their pairs.
VOICES, SEVERAL = (1, 2, 3), 0

# The model takes some tones and pulsed noise for speech. Speech changes the shape of its spectrum
# by over 2.4 dB on average, and those by under 1.3. And it is never one peak alone.
MIN_CHANGE_DB, MIN_OFF_PEAK = 1.7, 0.02
SIZE, BAND_EDGES, PEAK_BINS = 512, (0, 16, 32, 56, 80, 112), 7

_LOADING = Lock()


@dataclass
class Stretch:
    """Of speech. A `voice` is the same only within one `window`, and 0 is several at once."""

    start: float
    end: float
    window: float
    voice: int


def fetch_model() -> Path:
    """Once it is downloaded, this needs no network."""
    if own := os.environ.get(VARIABLE):
        if not os.path.isfile(own) or file_hash(own) != SHA256:
            raise InputError(f"{VARIABLE} must name a copy of the file {FILE} of {MODEL}.")
        return Path(own)

    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    try:
        return Path(hf_hub_download(MODEL, FILE, revision=REVISION))
    except Exception as error:  # The hub's client raises unrelated types for network trouble.
        raise InputError(
            f"The speech detector {MODEL} could not be downloaded ({str(error).splitlines()[0]}). "
            f"Check the network, or set {VARIABLE} to a copy of its file {FILE}."
        ) from error


def find_speech(samples: np.ndarray, start: float) -> Iterator[Stretch]:
    """In samples at `RATE`, of which the first is at the time `start`."""
    with _LOADING:
        session = _session()
    for window in np.array_split(samples, math.ceil(len(samples) / (WINDOW_SECONDS * RATE))):
        # The model's own scaling leaves very quiet audio quiet.
        scaled = (window - window.mean()) / (window.std() + 1e-12)
        padded = np.pad(scaled, (0, max(RATE - len(window), 0))).astype(np.float32)
        frames = session.run(None, {"input_values": padded[None, None]})[0][0].argmax(axis=1)
        places = ((np.arange(len(window)) - OFFSET) // STEP).clip(0, len(frames) - 1)
        classes = frames.astype(np.int8)[places]
        if _is_like_speech(scaled[classes > 0]):
            for voice in (*VOICES, SEVERAL):
                heard = classes == voice if voice else classes > max(VOICES)
                yield from (Stretch(*span, start, voice) for span in where(heard, 1 / RATE, start))
        start += len(window) / RATE


@cache
def _session() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Recordings run in parallel instead.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(fetch_model(), options, ["CPUExecutionProvider"])


def _is_like_speech(samples: np.ndarray) -> bool:
    """By its loud frames, below 3.5 kHz."""
    if len(samples) < 2 * SIZE:
        return False
    frames = sliding_window_view(samples, SIZE)[:: SIZE // 2] * np.hanning(SIZE).astype(np.float32)
    power = np.square(np.abs(np.fft.rfft(frames)[:, : BAND_EDGES[-1]])) + 1e-20
    energy = power.sum(axis=1)
    shares = (power / energy[:, None])[energy >= np.quantile(energy, 0.95) / 30]
    shape = 10 * np.log10(np.add.reduceat(shares, BAND_EDGES[:-1], axis=1) + 1e-4)
    change = np.abs(shape - np.median(shape, axis=0)).mean()
    off_peak = 1 - sliding_window_view(shares, PEAK_BINS, axis=1).sum(axis=2).max(axis=1)
    return bool(change >= MIN_CHANGE_DB and np.quantile(off_peak, 0.75) >= MIN_OFF_PEAK)
