"""Read any audio or video file as mono at one rate, in pieces of bounded length."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
import soxr

from voxtraits.audio.channels import frame_power
from voxtraits.audio.samples import Unusable, downmix, quietest_point
from voxtraits.audio.stream import Block, Stream
from voxtraits.corpus.recordings import Recording

CLIPPING_LEVEL = 0.999
MIN_TAIL_SECONDS = 1.0
# Calls send nothing during a pause. A longer gap ends a piece.
MAX_PAUSE_SECONDS = 0.75


@dataclass
class Properties:
    """A recording as it was before any processing. Levels are of its loudest channel."""

    sample_rate: int = 0
    channels: int = 0
    seconds: float = 0.0
    rms: float = 0.0
    clipped_share: float = 0.0


class Decoder:
    """Iterate for (start in seconds, samples). `properties` is complete after the last piece.

    So is `power`, which has each piece's start and `frame_power` where there are several channels.
    """

    def __init__(
        self,
        path: str,
        *,
        rate: int,
        max_seconds: float,
        start: float | None = None,
        end: float | None = None,
        channel: int | None = None,
    ) -> None:
        self.path, self.rate, self.max_seconds = path, rate, max_seconds
        self.start, self.end, self.channel = start or 0.0, end, channel
        self.properties = Properties()
        self.power: list[tuple[float, np.ndarray]] = []

    @classmethod
    def of(cls, recording: Recording, *, rate: int, max_seconds: float) -> "Decoder":
        return cls(
            recording.path,
            rate=rate,
            max_seconds=max_seconds,
            start=recording.start,
            end=recording.end,
            channel=recording.channel,
        )

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        stream = Stream(self.path, self.start, self.end)
        for first, run in groupby(_runs(self._measure(stream), stream), key=itemgetter(0)):
            blocks, position = self._resample((block for _, block in run), stream.rate), 0
            for piece in cut_at_pauses(blocks, self.rate, self.max_seconds / 2, self.max_seconds):
                start = first / stream.rate + position / self.rate
                if piece.shape[1] > 1 and len(piece):
                    self.power.append((start, frame_power(piece, self.rate)))
                yield start, piece[:, self.channel - 1] if self.channel else downmix(piece)
                position += len(piece)

    def _measure(self, stream: Stream) -> Iterator[Block]:
        count, energy, clipped = 0, np.zeros(1), np.zeros(1)
        for position, block in stream:
            if not np.isfinite(block).all():
                raise Unusable("holds samples that are not numbers")
            if block.shape[1] < (self.channel or 1):
                raise Unusable(f"has no channel {self.channel}")
            count += len(block)
            energy = energy + np.square(block, dtype=float).sum(axis=0)
            clipped = clipped + (np.abs(block) >= CLIPPING_LEVEL).sum(axis=0)
            yield position, block
        if not count:
            raise Unusable("has no sound between its times")
        rms, share = float(np.sqrt(energy.max() / count)), float(clipped.max() / count)
        self.properties = Properties(stream.rate, len(energy), count / stream.rate, rms, share)

    def _resample(self, blocks: Iterable[np.ndarray], rate: int) -> Iterator[np.ndarray]:
        resampler = None
        for block in blocks:
            resampler = resampler or soxr.ResampleStream(rate, self.rate, block.shape[1])
            yield resampler.resample_chunk(block)
        if resampler:
            yield resampler.resample_chunk(block[:0], last=True)


def _runs(blocks: Iterable[Block], stream: Stream) -> Iterator[Block]:
    """Each block with the start of its unbroken run. A short gap is a pause, and is filled."""
    first, end = None, 0
    for position, block in blocks:
        if first is None or position - end > MAX_PAUSE_SECONDS * stream.rate:
            first = position
        elif position > end:
            yield first, np.zeros((position - end, block.shape[1]), block.dtype)
        yield first, block
        end = position + len(block)


def cut_at_pauses(
    blocks: Iterable[np.ndarray], rate: int, min_seconds: float, max_seconds: float
) -> Iterator[np.ndarray]:
    """Regroup a stream into pieces up to `max_seconds`, each ending at its quietest point."""
    longest, tail = int(max_seconds * rate), int(min(MIN_TAIL_SECONDS, max_seconds / 4) * rate)
    held: list[np.ndarray] = []

    def release(above: int) -> Iterator[np.ndarray]:
        rest = np.concatenate(held)
        while len(rest) > above:
            last = min(longest, len(rest) - tail)
            first = max(min(int(min_seconds * rate), last - tail), tail)
            cut = first + quietest_point(rest[first:last], rate)
            yield rest[:cut]
            rest = rest[cut:]
        held[:] = [rest]

    for block in blocks:
        held.append(block)
        if sum(map(len, held)) > longest + tail:
            yield from release(longest + tail)
    if held:
        yield from release(longest)
        yield held[0]
