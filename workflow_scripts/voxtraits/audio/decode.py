"""Read any audio or video file as mono at one rate, in pieces of bounded length."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av
import numpy as np
import soxr

from voxtraits.audio.samples import Unusable, downmix, quietest_point

MAX_HOURS = 12
CLIPPING_LEVEL = 0.999
MIN_TAIL_SECONDS = 1.0
MAX_OGG_PAGE_BYTES = 65307
# Lossy formats misstate their length a little. Beyond both margins, the file is cut off.
MISSING_SHARE, MISSING_SECONDS = 0.05, 0.25


@dataclass
class Properties:
    """A recording as it was before any processing. Levels are of its loudest channel."""

    sample_rate: int = 0
    channels: int = 0
    seconds: float = 0.0
    rms: float = 0.0
    clipped_share: float = 0.0


class Decoder:
    """Iterate for (start in seconds, samples). `properties` is complete after the last piece."""

    def __init__(
        self,
        path: str,
        *,
        rate: int,
        max_seconds: float,
        start: float | None = None,
        end: float | None = None,
    ) -> None:
        self.path, self.rate, self.max_seconds = path, rate, max_seconds
        self.start, self.end = start or 0.0, end
        self.properties = Properties()

    def __iter__(self) -> Iterator[tuple[float, np.ndarray]]:
        position = 0
        try:
            blocks = self._resample(self._measure(self._frames()))
            for piece in cut_at_pauses(blocks, self.rate, self.max_seconds / 2, self.max_seconds):
                yield self.start + position / self.rate, downmix(piece)
                position += len(piece)
        except (av.FFmpegError, OSError) as error:
            raise Unusable(f"cannot be decoded: {error.strerror}") from error

    def _frames(self) -> Iterator[np.ndarray]:
        """The wanted stretch at its own rate, shaped (samples, channels)."""
        with av.open(
            f"file:{self.path}", options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio:
                raise Unusable("has no audio track")
            stream = container.streams.audio[0]
            unit = stream.time_base or 1
            stated = float((stream.duration or 0) * unit)
            if (self.end or stated) - self.start > MAX_HOURS * 3600:
                raise Unusable(f"is over the limit of {MAX_HOURS} hours")
            origin, position, damaged = stream.start_time or 0, None, False
            if self.start > 1:
                container.seek(origin + int((self.start - 1) / unit), stream=stream)
            rate = self.properties.sample_rate = stream.rate
            first, last = round(self.start * rate), round((self.end or MAX_HOURS * 3600) * rate)
            to_float = av.AudioResampler(format="flt", frame_size=2**16)
            for packet in container.demux(stream):
                damaged |= packet.is_corrupt
                frames: list[av.AudioFrame | None] = list(packet.decode())
                if position is None and frames and frames[0]:
                    seconds = ((frames[0].pts or 0) - origin) * unit if self.start > 1 else 0
                    position = round(seconds * rate)
                if position is None:
                    continue
                for frame in frames if packet.size else [*frames, None]:
                    for converted in to_float.resample(frame):
                        block = converted.to_ndarray().reshape(converted.samples, -1)
                        rate = self.properties.sample_rate = converted.rate
                        yield block[max(first - position, 0) : max(last - position, 0)]
                        position += len(block)
                if position >= last:
                    return
        self._check_end((position or 0) / (rate or 1), self.end or stated, damaged)

    def _check_end(self, reached: float, expected: float, damaged: bool) -> None:
        if reached <= self.start:
            raise Unusable("ends before its segment starts" if self.start else "decodes to nothing")
        if expected - reached > max(MISSING_SHARE * (expected - self.start), MISSING_SECONDS):
            raise Unusable(f"is cut off: it ends at {reached:.1f} s instead of {expected:.1f} s")
        if _ends_early(self.path, damaged):
            raise Unusable(f"is cut off or damaged at about {reached:.1f} s")

    def _measure(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        count, energy, clipped = 0, np.zeros(1), np.zeros(1)
        for block in blocks:
            if not np.isfinite(block).all():
                raise Unusable("holds samples that are not numbers")
            count += len(block)
            energy = energy + np.square(block, dtype=float).sum(axis=0)
            clipped = clipped + (np.abs(block) >= CLIPPING_LEVEL).sum(axis=0)
            yield block
        if not count:
            raise Unusable("decodes to nothing")
        rate = self.properties.sample_rate
        rms, share = float(np.sqrt(energy.max() / count)), float(clipped.max() / count)
        self.properties = Properties(rate, len(energy), count / rate, rms, share)

    def _resample(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        resampler = None
        for block in blocks:
            resampler = resampler or soxr.ResampleStream(
                self.properties.sample_rate, self.rate, block.shape[1]
            )
            yield resampler.resample_chunk(block)
        if resampler:
            yield resampler.resample_chunk(block[:0], last=True)


def _ends_early(path: str, damaged: bool) -> bool:
    """FFmpeg calls a streamed WAV damaged for its placeholder size, and accepts a cut-off Ogg."""
    with open(path, "rb") as file:
        head = file.read(8)
        file.seek(max(os.path.getsize(path) - MAX_OGG_PAGE_BYTES, 0))
        tail = file.read()
    if head.startswith(b"OggS"):
        page = tail[tail.rfind(b"OggS\0") :]
        return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
    size = int.from_bytes(head[4:], "little")
    return damaged and not (head.startswith(b"RIFF") and (size <= 36 or size >= 0x7FFF0000))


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
