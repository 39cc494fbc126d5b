"""The audio chain over many recordings. What was done before is looked up, not redone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from voxtraits.audio.bandwidth import SAME_SHARE
from voxtraits.audio.clean import clean
from voxtraits.audio.intake import Intake, take_in
from voxtraits.audio.joining import concatenate
from voxtraits.audio.naming import named
from voxtraits.audio.samples import Unusable
from voxtraits.audio.selection import listen, select
from voxtraits.audio.store import AudioStore, Batch, Clip, Part
from voxtraits.audio.workshop import Workshop, numbered, reason_for
from voxtraits.config.audio import Preprocess
from voxtraits.corpus.recordings import Recording
from voxtraits.fingerprint import code_stamp, file_hash
from voxtraits.parallel import parallel_map

# The modules whose work is in the cache, which an edit to any other leaves as it is.
REMEMBERED = [f"voxtraits.audio.{name}" for name in ("intake", "selection", "clean", "joining")]

Item = TypeVar("Item")
Result = TypeVar("Result")


class Chain:
    """Its `steps` are those that are switched on, up to any `last_step`."""

    def __init__(
        self,
        store: AudioStore,
        settings: Preprocess,
        *,
        threads: int = 1,
        last_step: str | None = None,
    ) -> None:
        self.store, self.settings, self.threads = store, settings, threads
        self.shop = Workshop(store, settings, code_stamp(*REMEMBERED).key)
        steps = list(settings.steps())
        self.steps = steps[: steps.index(last_step) + 1] if last_step else steps
        # Many segments can come from one long file.
        self._file_hash = cache(file_hash)

    def run(self, recordings: Sequence[Recording]) -> Batch:
        batch = self.decode(recordings)
        for step in self.steps[1:]:
            batch = self.apply(step, batch)
        return batch

    def mend(
        self, batch: Batch, recordings: Callable[[], Sequence[Recording]], *, decoded: bool = False
    ) -> Batch:
        """A batch from `run`, made again if the cache has lost or damaged any of its clips.

        With `decoded`, the recordings as they were decoded must be there too.
        """
        audio = [clip.audio for clip in batch.clips]
        if decoded:
            audio += [piece.audio for talk in batch.talk.values() for piece in talk.pieces]
        whole = parallel_map(self.store.has, audio, threads=self.threads, title="cached audio")
        return batch if all(whole) else self.run(recordings())

    def decode(self, recordings: Sequence[Recording]) -> Batch:
        def work(recording: Recording) -> Intake:
            intake = take_in(self.shop, recording, self._file_hash)
            return replace(intake, talk=named(intake.talk, recording))

        batch, results = Batch(), self._each(work, recordings, "decode")
        for recording, result in zip(recordings, results, strict=True):
            name, conversation = recording.id, (recording.speaker, recording.session)
            if isinstance(result, Unusable):
                batch.excluded.append((name, str(result)))
                continue
            batch.properties[name] = result.properties
            batch.excluded += [(name, reason) for reason in result.dropped]
            if pieces := result.talk.pieces:
                batch.talk[name] = result.talk
            for own, piece in zip(numbered(name, len(pieces)), pieces, strict=True):
                part = Part(name, piece.start, piece.end)
                batch.clips.append(Clip(own, piece.audio, conversation, [part]))
        return batch

    def apply(self, step: str, batch: Batch) -> Batch:
        """One of the steps after `decode`."""
        result = replace(batch, clips=[], excluded=list(batch.excluded), talk=dict(batch.talk))
        if step == "select":
            self._select(batch.clips, result)
        elif step == "concatenate":
            for clips in grouped(batch.clips, lambda clip: clip.conversation).values():
                concatenate(self.shop, clips, result)
        else:
            outcomes = self._each(lambda clip: self._clean(step, clip, batch), batch.clips, step)
            for clip, outcome in zip(batch.clips, outcomes, strict=True):
                if isinstance(outcome, Unusable):
                    result.excluded.append((clip.recording, reason_for(clip.parts, str(outcome))))
                else:
                    result.clips.append(outcome)
        return result

    def _each(
        self, work: Callable[[Item], Result], items: Sequence[Item], title: str
    ) -> list[Result | Unusable]:
        def attempt(item: Item) -> Result | Unusable:
            try:
                return work(item)
            except Unusable as reason:
                # Without its traceback, which holds on to the samples.
                return Unusable(str(reason))

        return parallel_map(attempt, items, threads=self.threads, title=title)

    def _select(self, clips: list[Clip], result: Batch) -> None:
        pieces = grouped(clips, lambda clip: clip.recording)

        def work(name: str) -> list[Clip]:
            result.talk[name] = listen(self.shop, result.talk[name])
            return select(self.shop, name, result.talk[name], pieces[name])

        for name, outcome in zip(pieces, self._each(work, list(pieces), "speech"), strict=True):
            if isinstance(outcome, Unusable):
                result.excluded.append((name, str(outcome)))
            else:
                result.clips += outcome

    def _clean(self, step: str, clip: Clip, batch: Batch) -> Clip:
        reach = SAME_SHARE * float(batch.properties[clip.recording]["bandwidth_hz"])
        is_narrow = step == "narrow" and reach <= (self.settings.max_hz or reach)
        return clip if is_narrow else clean(self.shop, step, clip)


def grouped(items: Sequence[Item], key: Callable[[Item], Result]) -> dict[Result, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
