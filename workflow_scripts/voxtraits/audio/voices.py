"""Whether a recording has a second voice, and where.

The detector tells voices apart only within ten seconds. Over a whole recording, speech is cut into
units of a second or two, and each frame is linked to the frames of other units that sound most like
it. One voice links all its units. Two voices leave a cut that few links cross (Shi and Malik 2000).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voxtraits.audio.detector import RATE, SEVERAL, VOICES, Stretch
from voxtraits.audio.spans import Span, merged, total

UNIT_SECONDS, MIN_UNIT_SECONDS = 1.5, 0.3
SIZE, STEP, BANDS, BAND_HZ, COEFFICIENTS = 512, 320, 48, (60, 7600), 23
# A frame's neighbours in time sound like it whoever speaks, and so get no link.
LINKS, MIN_APART_SECONDS = 5, 1
# Longer recordings are judged on a sample of their units.
MAX_UNITS, MIN_UNITS = 80, 6
MIN_VOICE_SECONDS, MIN_VOICE_SHARE = 2.5, 0.03
# The normalised cut, by seconds of speech, that one voice seldom falls below. It is 1 for links at
# random. benchmarks/interviews.py checks these.
ONE_VOICE_CUT = {25: 0.72, 35: 0.7, 60: 0.65, 120: 0.62}
# A second voice needs less evidence where one is expected, and a third needs more.
EXPECTED_LEEWAY, THIRD_LEEWAY = 0.04, -0.1
MAX_VOICES = 4
# What the detector hears as a second voice within one window is seldom wrong from this length on.
MIN_HEARD_SECONDS = 2.0


@dataclass
class Unit:
    """The `cepstra` of its loud frames, and their `times`."""

    span: Span
    cepstra: np.ndarray
    times: np.ndarray


def make_units(samples: np.ndarray, start: float, speech: Iterable[Stretch]) -> Iterator[Unit]:
    """Of the speech in samples at `RATE`, of which the first is at the time `start`."""
    frames = sliding_window_view(np.pad(samples, SIZE // 2), SIZE)[::STEP]
    filters, cosines = _transforms()
    power = np.square(np.abs(np.fft.rfft(frames * np.hanning(SIZE).astype(np.float32)))) @ filters
    times = start + np.arange(len(frames)) * STEP / RATE
    for stretch in speech:
        seconds = stretch.end - stretch.start
        if stretch.voice == SEVERAL or seconds < MIN_UNIT_SECONDS:
            continue
        edges = np.linspace(stretch.start, stretch.end, max(round(seconds / UNIT_SECONDS), 1) + 1)
        for span in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
            own = slice(*times.searchsorted(span))
            energy = power[own].sum(axis=1) + 1e-30
            loud = energy > energy.max() / 10_000
            cepstra = np.log(power[own][loud] + energy.max() * 1e-8) @ cosines
            yield Unit(span, cepstra.astype(np.float32), times[own][loud])


def find_voices(
    speech: Sequence[Stretch], units: Sequence[Unit], *, expects_two: bool
) -> list[list[Span]]:
    """Each voice's speech, with the one who talks most first. Talk at once is in all of them."""
    in_order = sorted(units, key=lambda unit: unit.span)
    voices = _heard_apart(speech) or _linked_apart(in_order, EXPECTED_LEEWAY * expects_two)
    if len(voices) < 2:
        return [merged((stretch.start, stretch.end) for stretch in speech)]
    shared = [(stretch.start, stretch.end) for stretch in speech if stretch.voice == SEVERAL]
    return [merged(own + shared) for own in sorted(voices, key=total, reverse=True)]


def _heard_apart(speech: Sequence[Stretch]) -> list[list[Span]]:
    """The detector's own voices, where it heard the whole recording at once."""
    if len({stretch.window for stretch in speech}) > 1:
        return []
    voices = [[(s.start, s.end) for s in speech if s.voice == voice] for voice in VOICES]
    found = [own for own in voices if total(own) >= MIN_HEARD_SECONDS]
    return found if len(found) > 1 else []


def _linked_apart(units: list[Unit], leeway: float) -> list[list[Span]]:
    """The smaller side of a cut is a voice, and the larger one is searched again."""
    voices: list[list[Unit]] = []
    while len(units) >= MIN_UNITS and len(voices) < MAX_VOICES - 1:
        count = min(len(units), MAX_UNITS)
        sample = [units[n] for n in np.linspace(0, len(units) - 1, count).round().astype(int)]
        seconds = np.array([unit.span[1] - unit.span[0] for unit in sample])
        cut, side = _best_cut(_links(sample), seconds)
        usual = np.interp(seconds.sum(), list(ONE_VOICE_CUT), list(ONE_VOICE_CUT.values()))
        if cut >= usual + (THIRD_LEEWAY if voices else leeway):
            break
        if count < len(units):
            side = _sounds_like(units, sample, side)
        smaller, units = sorted((list(compress(units, own)) for own in (side, ~side)), key=len)
        voices.append(smaller)
    return [[unit.span for unit in own] for own in [units, *voices] if own]


def _links(units: Sequence[Unit]) -> np.ndarray:
    """How many frames link each two units."""
    x = np.vstack([unit.cepstra for unit in units])
    times = np.concatenate([unit.times for unit in units])
    owners = np.arange(len(units)).repeat([len(unit.times) for unit in units])
    x = _whitened(x, x)[0]
    norms, links = np.square(x).sum(axis=1), np.full((len(units), len(units)), 1e-3)
    for number in range(len(units)):
        own = owners == number
        distances = norms - 2 * x[own] @ x.T
        distances[own | (np.abs(times[own, None] - times) < MIN_APART_SECONDS)] = np.inf
        nearest = np.argpartition(distances, LINKS, axis=1)[:, :LINKS]
        links[number] += np.bincount(owners[nearest.ravel()], minlength=len(units))
    return links + links.T


def _best_cut(links: np.ndarray, seconds: np.ndarray) -> tuple[float, np.ndarray]:
    """The least normalised cut along two eigenvectors, and which units are on one side of it."""
    degrees = links.sum(axis=1)
    vectors = np.linalg.eigh(links / np.sqrt(np.outer(degrees, degrees)))[1][:, -3:-1]
    ranks = (vectors.T / np.sqrt(degrees)).argsort(axis=1).argsort(axis=1)
    sides = np.vstack([own < np.arange(1, len(links))[:, None] for own in ranks])
    crossing = ((sides @ links) * ~sides).sum(axis=1)
    cuts = crossing / (sides @ degrees) + crossing / (~sides @ degrees)
    smaller = np.minimum(sides @ seconds, ~sides @ seconds)
    cuts[smaller < max(MIN_VOICE_SECONDS, MIN_VOICE_SHARE * seconds.sum())] = np.inf
    return float(cuts.min()), sides[cuts.argmin()]


def _sounds_like(units: Sequence[Unit], sample: Sequence[Unit], side: np.ndarray) -> np.ndarray:
    """For each unit, whether a Gaussian of the sample's `side` fits it better than the rest's."""
    x = np.vstack([unit.cepstra for unit in units])
    firsts, fits = np.cumsum([0, *(len(unit.times) for unit in units[:-1])]), []
    for members in (side, ~side):
        known = np.vstack([unit.cepstra for unit in compress(sample, members)])
        z, log_volume = _whitened(x, known)
        fits.append(np.add.reduceat(-np.square(z).sum(axis=1) - log_volume, firsts))
    return np.asarray(fits[0] > fits[1])


def _whitened(x: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, float]:
    """By the mean and covariance of the known frames, with the latter's log determinant."""
    values, vectors = np.linalg.eigh(np.cov(known.T))
    values = values + 1e-3 * values.mean() + 1e-12
    turned = (x - known.mean(axis=0)) @ (vectors / np.sqrt(values)).astype(np.float32)
    return turned, float(np.log(values).sum())


@cache
def _transforms() -> tuple[np.ndarray, np.ndarray]:
    """From a spectrum to mel bands, and from their logarithms to cepstra without the level."""
    mels = np.log1p(np.fft.rfftfreq(SIZE, 1 / RATE) / 700)
    low, high = np.log1p(np.array(BAND_HZ) / 700)
    edges = np.linspace(low, high, BANDS + 2)
    filters = (1 - np.abs(mels[:, None] - edges[1:-1]) / (edges[1] - edges[0])).clip(0)
    cosines = np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, np.arange(COEFFICIENTS) + 1))
    return filters.astype(np.float32), cosines.astype(np.float32)
