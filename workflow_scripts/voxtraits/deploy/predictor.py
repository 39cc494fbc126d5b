"""Apply a saved model to new audio or transcripts."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from voxtraits.audio.chain import grouped
from voxtraits.audio.store import AudioStore
from voxtraits.config.base import Device
from voxtraits.corpus.recordings import Recording
from voxtraits.deploy.bundle import Bundle, answers, load_bundle, novelty
from voxtraits.deploy.hearing import Hearing
from voxtraits.deploy.inputs import Audio, Participant, by_itself, list_inputs
from voxtraits.deploy.reading import Origins, Reading, listed_texts
from voxtraits.deploy.samples import Samples, take_samples
from voxtraits.errors import InputError, suggest
from voxtraits.parallel import count_cores

FILES_AT_ONCE = 200
KEYS = {"clip": ["file", "start", "end"], "recording": ["file"], "speaker": ["speaker"]}
COLUMNS = [
    *("trait", "probability", "percentile", "beats_chance", "note"),
    *("score", "low", "high", "label"),
]
NOTES = {
    "odd_sound": "sounds unlike the training data",
    "odd_text": "reads unlike the training data",
    "odd_length": "length unlike the training data",
    "odd_words": "fewer words than the training data",
    "odd_band": "narrower in bandwidth than the training data",
    "odd_turns": "has no turns, unlike the training data",
}


def load_model(
    folder: str | Path,
    *,
    trust: bool = False,
    plugins: Mapping[str, Any] | None = None,
    encoders: Mapping[str, str | Path] | None = None,
    device: Device = "auto",
) -> "Predictor":
    """Open a saved model, such as ``results/study/model``.

    One that needs plug-ins opens only with `trust`. `plugins` says where any of them are now,
    by name, as ``file.py:Name`` or as the object itself. `encoders` does so for encoders' folders,
    and `device` is where those run.
    """
    if device not in get_args(Device):
        raise InputError(f"There is no device '{device}'. {suggest(device, get_args(Device))}")
    bundle = load_bundle(
        Path(folder), trust=trust, plugins=plugins, encoders=encoders, device=device
    )
    return Predictor(bundle)


class Predictor:
    def __init__(self, bundle: Bundle) -> None:
        self.manifest, self.models, self.recipes = bundle.manifest, bundle.models, bundle.recipes
        self._bundle = bundle

    def __repr__(self) -> str:
        traits = ", ".join(entry.name for entry in self.manifest.traits.values())
        return f"<Model of {traits}, trained on {self.manifest.dataset}>"

    def predict(
        self,
        audio: Audio | None = None,
        *,
        by: Literal["clip", "recording", "speaker"] = "recording",
        pattern: str | None = None,
        channel: int | None = None,
        turns: str | Path | None = None,
        participant: str | None = None,
        transcripts: Origins = None,
        language: str | None = None,
        speech: bool = True,
        voices: bool = True,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Score files or folders: a row for each trait and each clip, recording or speaker.

        A speaker is a file's folder, or the ``{speaker}`` of a pattern for the end of its path.
        `channel`, `turns`, `participant`, `transcripts` and `language` are as in a dataset, and
        `speech` and `voices` as under its `preprocess`. `transcripts` may also be a DataFrame, or
        texts by file. A model of the words alone needs no `audio`, or takes transcripts' files as
        that. A file without a score keeps its rows, with the reason in `note`.
        """
        if by not in KEYS:
            raise InputError(f"There is no by='{by}'. {suggest(by, KEYS)}")
        bundle, who = self._bundle, Participant(channel, turns, participant)
        if participant is not None and not (turns or self.manifest.text):
            raise InputError("The participant is a label in the turns. Name those too.")
        if audio is None and bundle.hears:
            raise InputError("This model needs audio. Name files, or folders that hold some.")
        if audio is None:
            named = listed_texts(transcripts)
        else:
            named = list(list_inputs(audio, pattern, who, takes_text=not bundle.hears))
        reading = None
        if self.manifest.text:
            reading = Reading.of(
                bundle, named, transcripts, participant, language, are_files=audio is not None
            )
        recordings = [by_itself(r, by_folder=audio is not None and not pattern) for r in named]
        hearing = Hearing(self.manifest, speech, voices, by == "speaker")
        tables, failures = [], []
        together = hearing.by_speaker or bool(reading and reading.has_shared)
        for some in _batches(recordings, by_speaker=together):
            with TemporaryDirectory() as folder, threadpool_limits(1):
                store = AudioStore(Path(folder), self.manifest.sample_rate)
                samples = take_samples(bundle, hearing, reading, store, some, count_cores(threads))
            tables += [self._score(samples)] if samples.features else []
            failures += [
                (r.file, r.speaker, why) for r in some if (why := samples.failed.get(r.id))
            ]
        table = self._pool(pd.concat(tables), KEYS[by]) if tables else pd.DataFrame()
        failed = pd.DataFrame(failures, columns=["file", "speaker", "note"])
        table = self._with_failed(table.reindex(columns=KEYS[by] + COLUMNS), failed)
        return table[KEYS[by] + COLUMNS].astype({"beats_chance": "boolean"})

    def _score(self, samples: Samples) -> pd.DataFrame:
        clips, features = samples.clips, samples.features
        tables = []
        for trait, model in self.models.items():
            parts, preparer = [features[n] for n in model.entry.features], model.pipeline.preparer
            # In double precision, a row's score does not depend on the rows beside it.
            x = np.hstack([part.x for part in parts], dtype=float)
            if x.shape[1] != len(preparer.mean_):
                raise InputError(
                    f"{'+'.join(model.entry.features)} gives {x.shape[1]} values, which is not "
                    "what the model was trained on. Name the plug-in that was used."
                )
            is_share = np.array([name == "talk_share" for part in parts for name in part.names])
            reads = [self.recipes[name].reads_text for name in model.entry.features]
            is_novel = novelty(preparer, x) > model.entry.novelty_limit
            odd = {
                "odd_sound": is_novel & (not all(reads)),
                "odd_text": is_novel & all(reads),
                "odd_turns": np.isnan(x[:, is_share & (preparer.scale_ > 0)]).any(axis=1),
            }
            outputs = pd.DataFrame(model.pipeline.output(x)).add_prefix("output")
            table = clips.assign(trait=trait, **odd).join(outputs)
            table["transcript"] = table["transcript"] if all(reads) else np.nan
            table["odd_words"] = table["odd_words"] if any(reads) else False
            tables.append(table)
        return pd.concat(tables).sort_index(kind="stable")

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
        clips = clips.reset_index(drop=True)
        clips["seconds"] *= clips["share"]
        # Clips that are known only by one transcript are one observation.
        sharing = clips.groupby([*keys, "trait", "transcript"], dropna=False)["share"]
        clips.loc[clips["transcript"].notna(), "share"] = 1 / sharing.transform("size")
        values = clips.filter(regex="^(output|odd)").mul(clips["seconds"], axis=0)
        groups = clips.assign(**values).groupby([*keys, "trait"], sort=False, dropna=False)
        sums = groups[[*values, "seconds"]].sum(min_count=1)
        count = groups["share"].sum().clip(lower=1)
        pooled = sums.div(sums["seconds"], axis=0).assign(clips=count).reset_index()
        table = pd.concat(self._answer(rows) for _, rows in pooled.groupby("trait")).sort_index()
        notes = {"synthetic model": pd.Series(self.manifest.synthetic, table.index)}
        notes |= {note: table[flag] >= 0.5 for flag, note in NOTES.items() if flag in table}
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
    groups = grouped(recordings, lambda own: own.speaker if by_speaker else own.id)
    batch: list[Recording] = []
    for own in groups.values():
        if len(batch) >= FILES_AT_ONCE:
            yield batch
            batch = []
        batch += own
    yield batch
