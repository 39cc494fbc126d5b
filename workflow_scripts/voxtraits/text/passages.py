"""The table of transcripts, and the words that each clip gets from it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from voxtraits.audio.spans import Span, without
from voxtraits.audio.store import Batch
from voxtraits.audio.talk import Talk
from voxtraits.config.text import RECOGNITION
from voxtraits.corpus.recordings import Recording

if TYPE_CHECKING:
    from voxtraits.text.given import Transcript, Transcripts

COLUMNS = ["clip", "speaker", "file", "source", "language", "words", "seconds", "text"]
# A line is not the participant's where others alone have over this share of its speech.
MAX_OTHERS_SHARE = 0.25


@dataclass(frozen=True)
class Passage:
    """`seconds` is the speech that the text is of, or NaN. An unknown `language` is empty."""

    text: str
    language: str = ""
    seconds: float = math.nan


def transcript_table(
    recordings: Sequence[Recording],
    given: "Transcripts",
    recognized: Mapping[str, Passage],
    batches: Sequence[Batch],
    language: str | None,
) -> pd.DataFrame:
    """A row for each recording that is not lacking. `batches` are after the step `select`."""
    talks = {name: talk for batch in batches for name, talk in batch.talk.items()}
    seconds: dict[str, float] = defaultdict(float)
    for clip in (clip for batch in batches for clip in batch.clips):
        seconds[clip.recording] += clip.seconds
    rows = []
    for recording in recordings:
        name = recording.id
        if name in given.lacking:
            continue
        if own := given.found.get(name):
            source, place, passage = own.source, own.place, Passage(_own(own, talks.get(name)))
        else:
            source, place, passage = RECOGNITION, name, recognized.get(name, Passage(""))
        row = {"clip": name, "speaker": recording.speaker, "file": recording.file, "place": place}
        row |= {"source": source, "language": language or passage.language, "text": passage.text}
        rows.append(row | {"words": len(passage.text.split()), "seconds": seconds.get(name)})
    table = pd.DataFrame(rows, columns=[*COLUMNS, "place"]).astype({"seconds": float})
    # Under several places, one text may be of each recording or of them all.
    is_unclear = table.groupby(["speaker", "text"])["place"].transform("nunique") > 1
    spanned = table.groupby("place")["seconds"].transform("sum", skipna=False)
    return table.assign(seconds=spanned.mask(is_unclear).round(3))[COLUMNS]


def clip_passages(table: pd.DataFrame, parts: Iterable[tuple[str, str]]) -> dict[str, Passage]:
    """From pairs of a clip and a recording in it. A clip gets its recordings' whole transcripts,
    each once. One with a recording that the table lacks gets none."""
    texts, languages = table["text"].fillna(""), table["language"].fillna("")
    known = dict(zip(table["clip"], map(Passage, texts, languages, table["seconds"]), strict=True))
    recordings = defaultdict(list)
    for clip, recording in parts:
        recordings[clip].append(recording)
    return {
        clip: _joined([known[name] for name in names])
        for clip, names in recordings.items()
        if all(name in known for name in names)
    }


def _joined(passages: list[Passage]) -> Passage:
    distinct = {own.text: own for own in passages if own.text}.values()
    languages = {own.language for own in distinct}
    return Passage(
        " ".join(own.text for own in distinct),
        languages.pop() if len(languages) == 1 else "",
        sum(own.seconds for own in distinct),
    )


def _own(transcript: "Transcript", talk: Talk | None) -> str:
    """Without the timed lines that the turns, the channels or the voices give to others."""
    spans = [line.span for line in transcript.lines if line.span]
    if not (talk and spans and talk.others):
        return transcript.text
    own, others = (_overlaps(spans, side) for side in (talk.own, without(talk.others, talk.own)))
    is_kept = others <= MAX_OTHERS_SHARE * (own + others)
    return " ".join(line.text for line, kept in zip(transcript.lines, is_kept, strict=True) if kept)


def _overlaps(spans: list[Span], side: list[Span]) -> np.ndarray:
    """The seconds of each span that lie within the side's."""
    if not side:
        return np.zeros(len(spans))
    after = np.cumsum([end - start for start, end in side])
    so_far = np.column_stack([[0, *after[:-1]], after]).ravel()
    return np.asarray(np.diff(np.interp(spans, np.ravel(side), so_far)).ravel())
