"""Find the same sound under two owners, in whatever encoding. It would train and test at once."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from voxtraits.audio.decode import Decoder
from voxtraits.audio.samples import Unusable
from voxtraits.audio.signature import BANDS
from voxtraits.audio.spans import Span, common, total
from voxtraits.corpus.recordings import Recording

# Signatures are sorted by their digits in this many orders, and compared with their neighbours.
ORDERS, NEIGHBOURS = 64, 4
MIN_SHARED_DIGITS = 19
# So that a corpus of like sounds, such as beeps, costs no more than any other.
MAX_TRIES = 3
RATE, MAX_SECONDS, BAND_HZ = 8000, 30, (200, 2000)
# Different speech stays under 0.2, and Opus at 12 kbit/s is over 0.7.
MIN_CORRELATION = 0.4
# Each of this many parts must agree too, unless it is nearly silent: a prompt is no copy.
PARTS = 4
# A codec adds to a sound's ends, and takes at most a frame from them.
MAX_UNSHARED_SECONDS = 0.05
# Two people in one conversation speak at once for at most this share of either's time.
MAX_SHARED_TIME = 0.5


@dataclass
class Heard:
    """A decoded recording. `content` hashes its samples, and `own` is the participant's time."""

    recording: Recording
    content: str
    signature: str
    own: list[Span] = field(default_factory=list)


@dataclass
class Twins:
    """Positions among the sounds. `copies` has, for each that another owner has too, one such.

    `overlaps` are pairs cut from one longer sound, each with some of it that the other lacks.
    """

    copies: dict[int, int] = field(default_factory=dict)
    overlaps: list[tuple[int, int]] = field(default_factory=list)


def find_twins(sounds: Sequence[Heard], owners: Sequence[str]) -> Twins:
    by_content: dict[str, list[int]] = {}
    for position, sound in enumerate(sounds):
        by_content.setdefault(sound.content, []).append(position)
    twins, tries = Twins(), Counter[int]()
    for first, *others in by_content.values():
        if strangers := [other for other in others if owners[other] != owners[first]]:
            twins.copies |= dict.fromkeys([first, *others], strangers[0])
            twins.copies |= dict.fromkeys(strangers, first)
    for a, b in _likely_pairs([sound.signature for sound in sounds], owners):
        if _are_two_sides(sounds[a], sounds[b]):
            continue
        if any(one not in twins.copies and tries[one] < MAX_TRIES for one in (a, b)):
            tries.update((a, b))
            unshared = _unshared_seconds(sounds[a].recording, sounds[b].recording)
            if unshared <= MAX_UNSHARED_SECONDS:
                twins.copies.setdefault(a, b)
                twins.copies.setdefault(b, a)
            elif math.isfinite(unshared):
                twins.overlaps.append((a, b))
    return twins


def _are_two_sides(one: Heard, other: Heard) -> bool:
    """Whether they may be two people's parts in one conversation, who then take turns.

    Different labels do not show that, since by default each is its speaker's id.
    """
    sides = one.recording.side, other.recording.side
    if sides[0] == sides[1] or not all(map(any, sides)):
        return False
    shared, shorter = total(common(one.own, other.own)), min(total(one.own), total(other.own))
    return one.recording.channel != other.recording.channel or shared <= MAX_SHARED_TIME * shorter


def _likely_pairs(signatures: Sequence[str], owners: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The most alike first."""
    digits = np.frombuffer("".join(signatures).encode(), np.uint8).reshape(-1, BANDS)
    who = np.unique(owners, return_inverse=True)[1]
    rng, shared = np.random.default_rng(0), dict[tuple[int, int], int]()
    for _ in range(ORDERS):
        key = np.ascontiguousarray(digits[:, rng.permutation(BANDS)[:8]]).view(np.uint64)
        order = key.ravel().argsort()
        rows = digits[order]
        for step in range(1, NEIGHBOURS + 1):
            counts = (rows[step:] == rows[:-step]).sum(axis=1, dtype=np.uint8)
            for at in np.flatnonzero(counts >= MIN_SHARED_DIGITS):
                a, b = sorted((int(order[at]), int(order[at + step])))
                if who[a] != who[b]:
                    shared[a, b] = int(counts[at])
    yield from sorted(shared, key=lambda pair: (-shared[pair], pair))


def _unshared_seconds(one: Recording, other: Recording) -> float:
    """How much of the shorter the other lacks, if their starts have one waveform. Else infinite."""
    a, b = _opening(one), _opening(other)
    shortest, (likeness, delay) = min(len(a), len(b)), _likeness(a, b)
    a, b = a[max(delay, 0) :], b[max(-delay, 0) :]
    size = min(len(a), len(b))
    if likeness <= MIN_CORRELATION or size < PARTS:
        return math.inf
    quiet = a[:size] @ a[:size] / PARTS / 10
    for x, y in zip(*(np.array_split(own[:size], PARTS) for own in (a, b)), strict=True):
        if x @ x > quiet and _likeness(x, y)[0] <= MIN_CORRELATION / 2:
            return math.inf
    # Of long recordings, only the openings' ends differ by the delay.
    return 0 if shortest == MAX_SECONDS * RATE and abs(delay) < RATE else (shortest - size) / RATE


def _likeness(a: np.ndarray, b: np.ndarray) -> tuple[float, int]:
    """The lesser of the plain and the whitened correlation at the best delay, and that delay.

    Equal tones have only the first, and equal background noise only the second.
    """
    size = 2 ** (len(a) + len(b)).bit_length()
    band = slice(*(hz * size // RATE for hz in BAND_HZ))
    a, b = (np.fft.rfft(x * np.hanning(len(x)), size)[band] for x in (a, b))
    cross = a * b.conj()
    if not cross.any():
        return 0, 0
    plain = cross / (np.linalg.norm(a) * np.linalg.norm(b))
    whitened = cross / (np.abs(cross) + 1e-9 * np.abs(cross).max()) / len(cross)
    by_delay = np.minimum(*(np.abs(np.fft.ifft(own, size)) * size for own in (plain, whitened)))
    return float(by_delay.max()), (int(by_delay.argmax()) + size // 2) % size - size // 2


def _opening(recording: Recording) -> np.ndarray:
    pieces = [np.zeros(1)]
    with suppress(Unusable):
        for _, piece in Decoder.of(recording, rate=RATE, max_seconds=MAX_SECONDS):
            pieces.append(piece)
            if sum(map(len, pieces)) >= MAX_SECONDS * RATE:
                break
    return np.concatenate(pieces)[: MAX_SECONDS * RATE]
