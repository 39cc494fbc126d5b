"""Apply a saved model to new audio."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from voxtraits.audio.store import AudioStore, Batch
from voxtraits.corpus.recordings import Recording
from voxtraits.deploy.bundle import Bundle, answers, load_bundle, novelty
from voxtraits.deploy.hearing import Hearing
from voxtraits.deploy.inputs import Audio, Participant, list_inputs
from voxtraits.errors import InputError, suggest
from voxtraits.features.extract import extract_clips
from voxtraits.parallel import count_cores

FILES_AT_ONCE = 200
KEYS = {"clip": ["file", "start", "end"], "recording": ["file"], "speaker": ["speaker"]}
COLUMNS = [
    *("trait", "probability", "percentile", "beats_chance", "note"),
    *("score", "low", "high", "label"),
]
NOTES = {
    "odd_sound": "sounds unlike the training data",
    "odd_length": "length unlike the training data",
    "odd_band": "narrower in bandwidth than the training data",
    "odd_turns": "has no turns, unlike the training data",
}


def load_model(
    folder: str | Path,
    *,
    trust: bool = False,
    plugins: Mapping[str, Any] | None = None,
    encoders: Mapping[str, str | Path] | None = None,
) -> "Predictor":
    """Open a saved model, such as ``results/study/model``.

    One that needs plug-ins opens only with `trust`. `plugins` says where any of them are now,
    by name, as ``file.py:Name`` or as the object itself. `encoders` does so for encoders' folders.
    """
    return Predictor(load_bundle(Path(folder), trust=trust, plugins=plugins, encoders=encoders))


class Predictor:
    def __init__(self, bundle: Bundle) -> None:
        self.manifest, self.models, self.recipes = bundle.manifest, bundle.models, bundle.recipes

    def __repr__(self) -> str:
        traits = ", ".join(entry.name for entry in self.manifest.traits.values())
        return f"<Model of {traits}, trained on {self.manifest.dataset}>"

    def predict(
        self,
        audio: Audio,
        *,
        by: Literal["clip", "recording", "speaker"] = "recording",
        pattern: str | None = None,
        channel: int | None = None,
        turns: str | Path | None = None,
        participant: str | None = None,
        speech: bool = True,
        voices: bool = True,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Score files or folders: a row for each trait and each clip, recording or speaker.

        A speaker is a file's folder, or the ``{speaker}`` of a pattern for the end of its path.
        `channel`, `turns` and `participant` are as in a dataset, and `speech` and `voices` as under
        its `preprocess`. A file without a score keeps its rows, with the reason in `note`.
        """
        if by not in KEYS:
            raise InputError(f"There is no by='{by}'. {suggest(by, KEYS)}")
        recordings = list(list_inputs(audio, pattern, Participant(channel, turns, participant)))
        hearing = Hearing(self.manifest, speech, voices, by == "speaker")
        tables, failures = [], []
        for some in _batches(recordings, by_speaker=hearing.by_speaker):
            batch, scored = self._score(hearing, some, count_cores(threads))
            used, why = {p.recording for c in batch.clips for p in c.parts}, dict(batch.excluded)
            tables += scored
            failures += [(r.file, r.speaker, why[r.id]) for r in some if r.id not in used]
        table = self._pool(pd.concat(tables), KEYS[by]) if tables else pd.DataFrame()
        failed = pd.DataFrame(failures, columns=["file", "speaker", "note"])
        table = self._with_failed(table.reindex(columns=KEYS[by] + COLUMNS), failed)
        return table[KEYS[by] + COLUMNS].astype({"beats_chance": "boolean"})

    def _score(
        self, hearing: Hearing, recordings: list[Recording], threads: int
    ) -> tuple[Batch, list[pd.DataFrame]]:
        with TemporaryDirectory() as folder, threadpool_limits(1):
            store = AudioStore(Path(folder), self.manifest.sample_rate)
            batch, clips = hearing.clips(store, recordings, threads)
            if not batch.clips:
                return batch, []
            features = {
                name: extract_clips(recipe, store, batch, threads=threads, cached=False)
                for name, recipe in self.recipes.items()
            }
        tables = []
        for trait, model in self.models.items():
            parts, preparer = [features[n] for n in model.entry.features], model.pipeline.preparer
            x = np.hstack([part.x for part in parts])
            if x.shape[1] != len(preparer.mean_):
                raise InputError(
                    f"{'+'.join(model.entry.features)} gives {x.shape[1]} values, which is not "
                    "what the model was trained on. Name the plug-in that was used."
                )
            is_share = np.array([name == "talk_share" for part in parts for name in part.names])
            odd = {
                "odd_sound": novelty(preparer, x) > model.entry.novelty_limit,
                "odd_turns": np.isnan(x[:, is_share & (preparer.scale_ > 0)]).any(axis=1),
            }
            outputs = pd.DataFrame(model.pipeline.output(x)).add_prefix("output")
            tables.append(clips.assign(trait=trait, **odd).join(outputs))
        return batch, [pd.concat(tables).sort_index(kind="stable")]

    def _with_failed(self, table: pd.DataFrame, failed: pd.DataFrame) -> pd.DataFrame:
        """A speaker who has a score from other files gets only a note of those without."""
        if failed.empty:
            return table
        if "speaker" in table:
            notes = (
                (failed["file"] + " " + failed["note"]).groupby(failed["speaker"]).agg("; ".join)
            )
            table["note"] = [
                "; ".join(filter(None, [own, notes.get(speaker)]))
                for own, speaker in zip(table["note"], table["speaker"], strict=True)
            ]
            failed = notes[~notes.index.isin(table["speaker"])].reset_index(name="note")
        rows = failed.merge(pd.Series(list(self.models), name="trait"), how="cross")
        return pd.concat([table, rows], ignore_index=True)

    def _pool(self, clips: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        """Average the outputs by duration. A flag holds when it does for half of the audio."""
        clips = clips.assign(seconds=clips["seconds"] * clips["share"])
        values = clips.filter(regex="^(output|odd)").mul(clips["seconds"], axis=0)
        groups = clips.assign(**values).groupby([*keys, "trait"], sort=False)
        sums = groups[[*values, "seconds"]].sum(min_count=1)
        count = groups["share"].sum().clip(lower=1)
        pooled = sums.div(sums["seconds"], axis=0).assign(clips=count).reset_index()
        table = pd.concat(self._answer(rows) for _, rows in pooled.groupby("trait")).sort_index()
        notes = {"synthetic model": pd.Series(self.manifest.synthetic, table.index)}
        notes |= {note: table[flag] >= 0.5 for flag, note in NOTES.items()}
        return table.assign(
            note=["; ".join(note for note in notes if notes[note][row]) for row in table.index],
            beats_chance=[self.models[trait].entry.beats_chance for trait in table["trait"]],
        )

    def _answer(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For one trait's pooled outputs."""
        model = self.models[rows["trait"].iloc[0]]
        output, percentile = rows.filter(like="output").dropna(axis=1).to_numpy(), np.nan
        if output.shape[1] == 1:
            output = output[:, 0]
            ranks = [model.reference.searchsorted(output, side) for side in ("left", "right")]
            percentile = np.round(50 * np.add(*ranks) / len(model.reference), 1)
        found = answers(model.entry, output, rows["clips"].to_numpy())
        table = rows.assign(**found, percentile=percentile)
        return table.round(dict.fromkeys(["probability", "score", "low", "high"], 6))


def _batches(recordings: list[Recording], *, by_speaker: bool) -> Iterator[list[Recording]]:
    """So that the processed audio of only so many files is on the disk at once."""
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.speaker if by_speaker else recording.id].append(recording)
    batch: list[Recording] = []
    for own in groups.values():
        if len(batch) >= FILES_AT_ONCE:
            yield batch
            batch = []
        batch += own
    yield batch
