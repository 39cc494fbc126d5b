"""Clips of a wanted length, from the clips of one conversation."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from voxtraits.audio.clean import clean
from voxtraits.audio.concatenate import plan_clips
from voxtraits.audio.decode import cut_at_pauses
from voxtraits.audio.spans import windows
from voxtraits.audio.store import Batch, Clip
from voxtraits.audio.workshop import Excerpt, Workshop, numbered, reason_for


def concatenate(shop: Workshop, clips: Sequence[Clip], result: Batch) -> None:
    """Whole utterances where they fit the window, as Lampe joins them. They go into the result."""
    settings, rate = shop.settings, shop.store.rate
    assert settings.concatenate
    low, high = settings.concatenate
    names, excerpts = list[str](), list[Excerpt]()
    for clip in clips:
        own = list(_cut_down(shop, clip, low, high))
        names += numbered(clip.id, len(own))
        excerpts += own
    shortest = min(settings.min_remainder_seconds, low)
    lengths = [round((end - start) * rate) for _, start, end in excerpts]
    for group in plan_clips(lengths, low * rate, high * rate):
        members = excerpts[group.start : group.stop]
        seconds = sum(lengths[group.start : group.stop]) / rate
        if seconds >= shortest:
            name = names[group.start] + (f"+{len(members) - 1}" if len(members) > 1 else "")
            result.clips.append(shop.join(name, members, level=settings.equal_level))
            continue
        reason = f"is left over after joining: {seconds:.1f} s, under {shortest:g} s"
        for clip, start, end in members:
            parts = clip.parts_between(start, end)
            result.excluded.append((parts[0].recording, reason_for(parts, reason)))


def cover(shop: Workshop, clips: Sequence[Clip], seconds: float) -> list[Clip]:
    """Windows of just this length over the clips, as if they were one."""
    settings, cut = shop.settings, []
    edges = [0.0, *accumulate(clip.seconds for clip in clips)]
    spans = windows(edges[-1], seconds)
    for name, (start, end) in zip(numbered(clips[0].id, len(spans)), spans, strict=True):
        touched = range(bisect_right(edges, start + 1e-6) - 1, bisect_left(edges, end - 1e-6))
        excerpts = [(clips[n], max(start - edges[n], 0), end - edges[n]) for n in touched]
        cut.append(shop.join(name, excerpts, level=settings.equal_level))
    # Each training clip had its own peak at full scale, and so must these.
    by_peak = settings.normalize and not settings.equal_level
    return [clean(shop, "normalize", window) for window in cut] if by_peak else cut


def _cut_down(shop: Workshop, clip: Clip, low: float, high: float) -> Iterator[Excerpt]:
    """An utterance that is above the window is cut at its pauses."""
    if clip.seconds <= high:
        yield clip, 0, clip.seconds
        return
    rate, start = shop.store.rate, 0
    for samples in cut_at_pauses([shop.store.load(clip.audio)], rate, low, high):
        yield clip, start / rate, (start + len(samples)) / rate
        start += len(samples)
