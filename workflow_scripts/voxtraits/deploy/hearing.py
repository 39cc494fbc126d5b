"""New audio made like a model's training audio: in its chain, its bandwidth and its length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from voxtraits.audio.bandwidth import SAME_SHARE
from voxtraits.audio.chain import Chain, grouped
from voxtraits.audio.joining import cover
from voxtraits.audio.spans import SLACK
from voxtraits.audio.store import AudioStore, Batch, Clip
from voxtraits.config.audio import Preprocess
from voxtraits.corpus.recordings import Recording
from voxtraits.deploy.manifest import Manifest


@dataclass
class Hearing:
    """`speech` and `voices` say what is checked. `by_speaker` lets a speaker's short files join."""

    manifest: Manifest
    speech: bool
    voices: bool
    by_speaker: bool

    @property
    def settings(self) -> Preprocess:
        manifest, trained = self.manifest, self.manifest.preprocess
        # A short file is scored and flagged, where training would have left it out.
        changes: dict[str, object] = {"min_remainder_seconds": 0}
        changes |= {"speech": self.speech, "voices": self.voices}
        if not trained.speech and manifest.seconds[1]:
            # Its training clips kept their pauses, but none was a pause alone.
            changes["max_pause_seconds"] = manifest.seconds[1]
        if (
            manifest.bandwidth_hz
            and manifest.bandwidth_hz[1] < SAME_SHARE * manifest.sample_rate / 2
        ):
            changes["max_hz"] = manifest.bandwidth_hz[1]
        return trained.model_copy(update=changes)

    def speech_of(self, store: AudioStore, recordings: Sequence[Recording], threads: int) -> Batch:
        """The participants' speech, as transcripts are made from it."""
        return Chain(store, self.settings, threads=threads, last_step="select").run(recordings)

    def clips(
        self, store: AudioStore, recordings: Sequence[Recording], threads: int
    ) -> tuple[Batch, pd.DataFrame]:
        """With a row for each clip. Its `share` is under 1 where it overlaps its neighbours."""
        chain = Chain(store, self.settings, threads=threads)
        batch, clips, shares = chain.run(recordings), list[Clip](), list[float]()
        for own, needs_cutting in self._groups(batch.clips):
            cut = cover(chain.shop, own, self.manifest.usual_seconds) if needs_cutting else own
            clips += cut
            shares += [_seconds(own) / _seconds(cut)] * len(cut)
        table = pd.DataFrame([self._describe(clip, batch) for clip in clips]).round(3)
        return replace(batch, clips=clips), table.assign(share=shares)

    def _groups(self, clips: list[Clip]) -> Iterator[tuple[list[Clip], bool]]:
        """Clips that belong together, and whether their lengths are unlike the training's."""
        shortest = (1 - SLACK) * self.manifest.short_seconds
        longest = (1 + SLACK) * self.manifest.seconds[1]
        for own in grouped(clips, lambda clip: clip.conversation[0]).values():
            if self.by_speaker and len(own) > 1 and _seconds(own) / len(own) < shortest:
                yield own, True
                continue
            for pieces in grouped(own, lambda clip: clip.recording).values():
                yield pieces, any(clip.seconds > longest for clip in pieces)

    def _describe(self, clip: Clip, batch: Batch) -> dict[str, object]:
        hz = float(batch.properties[clip.recording]["bandwidth_hz"])
        usual = self.manifest.bandwidth_hz
        return {
            "file": clip.recording,
            "speaker": clip.conversation[0],
            "start": clip.parts[0].start,
            "end": clip.parts[-1].end,
            "seconds": clip.seconds,
            "odd_length": clip.seconds < self.manifest.seconds[0] / 2,
            "odd_band": usual is not None and hz < SAME_SHARE * usual[0],
        }


def _seconds(clips: Sequence[Clip]) -> float:
    return sum(clip.seconds for clip in clips)
