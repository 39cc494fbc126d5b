"""A corpus in a notebook: the same reading, audio chain and labels as in the workflow."""

import copy
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from voxtraits.audio.chain import Chain
from voxtraits.audio.store import AudioStore, Batch
from voxtraits.config.dataset import Dataset, Source
from voxtraits.config.learning import Evaluation
from voxtraits.config.loading import load_study
from voxtraits.config.study import Study
from voxtraits.config.text import RecognizerSettings
from voxtraits.corpus.inventory import Inventory, check_losses, take_inventory
from voxtraits.corpus.labelled import Labelled, label_clips
from voxtraits.corpus.listing import check_paths, list_recordings, open_reader
from voxtraits.corpus.reader import Reader
from voxtraits.corpus.scores import annotate
from voxtraits.errors import InputError, suggest
from voxtraits.features.imported import import_features
from voxtraits.features.leaks import unfit_rows
from voxtraits.features.recipe import Recipe
from voxtraits.parallel import count_cores
from voxtraits.plugins import READER, find
from voxtraits.text.given import Transcripts, check_participant, given_transcripts, has_transcripts
from voxtraits.text.passages import transcript_table
from voxtraits.text.recognition import pinned, recognize
from voxtraits.workflow import layout


def read_corpus(
    config: str | Path,
    dataset: str | None = None,
    *,
    cache: str | Path | None = None,
    cores: int | None = None,
    **changes: Any,
) -> "Corpus":
    """Open a dataset of a config file. Keywords change its top-level keys, such as `encoders`.

    `cache` is a folder that keeps processed audio and features. The default is the workflow's
    cache where a run has left one beside the config, and else a temporary folder.
    """
    study = load_study([Path(config)], changes)
    if dataset is None and len(study.datasets) > 1:
        names = ", ".join(study.datasets)
        raise InputError(f"{config} has several datasets ({names}). Name one with dataset=.")
    name = next(iter(study.datasets)) if dataset is None else dataset
    if name not in study.datasets:
        raise InputError(f"{config} has no dataset '{name}'. {suggest(name, study.datasets)}")
    beside = Path(config).parent / layout.CACHE
    return Corpus(name, study, cache=cache or (beside if beside.is_dir() else None), cores=cores)


class Corpus:
    """Clips with their speakers, scores and covariates, and maybe audio and transcripts.

    Get one from `read_corpus` or `Corpus.from_frame`. Its tables are read and checked at once.
    Its audio is processed when the clips are first needed, since the chain can cut, join and
    exclude recordings.
    """

    def __init__(
        self,
        name: str,
        study: Study,
        reader: Reader | None = None,
        *,
        cache: str | Path | None = None,
        cores: int | None = None,
    ) -> None:
        self.name, self.study, self.dataset = name, study, study.datasets[name]
        self.cores = count_cores(cores)
        self.store = AudioStore(Path(cache or self._temporary()).absolute(), study.sample_rate)
        self.listing = list_recordings(reader or self._open())
        check_participant(self.listing, self.dataset)
        self.annotations = annotate(self.dataset, self.listing)
        for question in self.annotations.questions:
            warnings.warn(question, stacklevel=3)
        # The recipes of the feature sets that `extract` was given as classes, by name.
        self.recipes: dict[str, Recipe] = {}
        self._tables: dict[str, pd.DataFrame] = {}
        self._unfit: Mapping[str, str] = {}
        self._batch: Batch | None = None
        self._original: Corpus | None = None

    @classmethod
    def from_frame(
        cls,
        table: pd.DataFrame,
        *,
        name: str = "study",
        scores: pd.DataFrame | str | Path | None = None,
        cache: str | Path | None = None,
        cores: int | None = None,
        **keys: Any,
    ) -> "Corpus":
        """From a recordings table: `speaker`, `file` or `clip`, and the traits or their `scores`.

        The keywords are a dataset's keys in a config, such as `traits`, `covariates` or `path`,
        and top-level keys such as `encoders`.
        """
        if not isinstance(table, pd.DataFrame):
            raise InputError("from_frame takes a DataFrame. For a config file, use read_corpus.")
        is_frame = isinstance(scores, pd.DataFrame)
        top = set(Study.model_fields) - set(Dataset.model_fields)
        own = {key: value for key, value in keys.items() if key not in top}
        own = {"path": ".", "recordings": ".", "scores": None if is_frame else scores} | own
        shared = {key: value for key, value in keys.items() if key in top}
        study = load_study([], shared | {"datasets": {name: own}})
        check_paths(name, study.datasets[name])
        reader = _FrameReader(study.datasets[name].source, table, scores if is_frame else None)
        return cls(name, study, reader, cache=cache, cores=cores)

    @property
    def traits(self) -> list[str]:
        return list(self.dataset.trait_names)

    @property
    def clips(self) -> pd.DataFrame:
        """Each clip's speaker, duration, covariates and labels."""
        return self.labelled.clips.copy()

    @property
    def targets(self) -> pd.DataFrame:
        """Each trait's score, in the user's units."""
        return self.labelled.scores.copy()

    @property
    def labels(self) -> pd.DataFrame:
        """Each trait's label rule, class sizes and raters' agreement."""
        return self.labelled.summary.copy()

    @property
    def sources(self) -> pd.DataFrame:
        """Each clip's recordings and times."""
        return self.inventory.parts.copy()

    @property
    def excluded(self) -> pd.DataFrame:
        """What is in no clip, and why."""
        return self.inventory.excluded.copy()

    @property
    def turns(self) -> pd.DataFrame:
        """Who spoke when."""
        return self.inventory.turns.copy()

    @property
    def speech(self) -> pd.DataFrame:
        """Each speaker's seconds kept and dropped."""
        return self.inventory.speech.copy()

    @property
    def transcripts(self) -> pd.DataFrame:
        """Each recording's words. Under ``transcripts: auto``, asking for them makes them."""
        return self._transcripts.copy()

    @property
    def has_transcripts(self) -> bool:
        return has_transcripts(self.listing, self.dataset)

    @cached_property
    def given_transcripts(self) -> Transcripts:
        return given_transcripts(self.listing, self.dataset)

    @cached_property
    def recognizer(self) -> RecognizerSettings | None:
        return pinned(self.study.recognizer) if self.dataset.recognizes else None

    @cached_property
    def _transcripts(self) -> pd.DataFrame:
        recordings, language, given = (
            self.listing.recordings,
            self.dataset.language,
            self.given_transcripts,
        )
        batches, recognized = [], {}
        if self.listing.has_audio:
            chain = Chain(
                self.store, self.dataset.preprocess, threads=self.cores, last_step="select"
            )
            batches.append(chain.run(recordings))
        if self.recognizer:
            recognized = recognize(
                self.recognizer, self.store, batches[0], given.settled, language, self.cores
            )
        return transcript_table(recordings, given, recognized, batches, language)

    @cached_property
    def inventory(self) -> Inventory:
        recordings = {recording.id: recording for recording in self.listing.recordings}
        unfit, has_audio = dict(self._unfit), self.listing.has_audio
        if self.has_transcripts and self.study.text_sets_of(self.dataset, has_audio=has_audio):
            unfit |= self.given_transcripts.lacking
        for name in self.study.tables_of(self.dataset, has_audio=has_audio):
            unfit |= self.unfit_rows(name, self.feature_table(name))
        batches = [self._batch or self.audio()] if has_audio else []
        inventory = take_inventory(recordings, batches, unfit, self.listing.reader.skipped)
        check_losses(inventory, self.dataset.max_excluded)
        return inventory

    @cached_property
    def labelled(self) -> Labelled:
        parts, settings = self.inventory.parts, self.study.evaluation
        return label_clips(parts, self.annotations, self.dataset, settings)

    def audio(self, cores: int | None = None, *, decoded: bool = False) -> Batch:
        """After the audio chain, with the clips in `store`, and if asked as `decoded`."""
        chain = Chain(self.store, self.dataset.preprocess, threads=cores or self.cores)
        recordings = self.listing.recordings
        if self._batch:
            self._batch = chain.mend(self._batch, lambda: recordings, decoded=decoded)
        else:
            self._batch = chain.run(recordings)
        return self._batch

    def feature_table(self, name: str) -> pd.DataFrame:
        """One of the dataset's `feature_tables`, by recording."""
        if name not in self._tables:
            dataset, recordings = self.dataset, self.listing.recordings
            files = dataset.feature_tables[name]
            self._tables[name] = import_features(files, recordings, dataset.traits, dataset.columns)
        return self._tables[name]

    def unfit_rows(self, name: str, values: pd.DataFrame) -> dict[str, str]:
        """The recordings that a table of features by recording lacks or has twice, and why."""
        speakers = {recording.id: recording.speaker for recording in self.listing.recordings}
        return unfit_rows(name, values, speakers, keep_equal=self.dataset.equal_rows == "keep")

    def without(self, unfit: Mapping[str, str]) -> "Corpus":
        """Without these recordings, each for its reason, and labelled anew."""
        if unfit.keys().isdisjoint(self.inventory.parts["recording"]):
            return self
        smaller = self._variant()
        smaller._unfit = {**self._unfit, **unfit}
        for table in ("inventory", "labelled"):
            vars(smaller).pop(table, None)
        return smaller

    def with_evaluation(self, settings: Evaluation) -> "Corpus":
        """The same clips under other settings, whose seed also seeds any augmented copies."""
        variant = self._variant()
        variant.study = self.study.model_copy(update={"evaluation": settings})
        before = self.study.evaluation
        if (settings.protocol, settings.criterion) != (before.protocol, before.criterion):
            vars(variant).pop("labelled", None)
        return variant

    def _variant(self) -> "Corpus":
        """A copy that shares the audio work, which is done now if it is not yet."""
        inventory = self.inventory
        variant = copy.copy(self)
        variant.inventory = inventory
        # The original owns any temporary folder, so it must live as long.
        variant._original = self
        return variant

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {self._describe()}>"

    def _repr_html_(self) -> str:
        """Showing a corpus starts no audio work."""
        from voxtraits.report.page import fill

        ready, nothing = self._is_ready, pd.DataFrame()
        return fill(
            "corpus.html",
            title=self.dataset.title(self.name),
            description=self._describe(),
            names=self.dataset.trait_names,
            labels=self.labels if ready else nothing,
            excluded=self.excluded if ready else nothing,
        )

    @property
    def _is_ready(self) -> bool:
        return self._batch is not None or not self.listing.has_audio

    def _describe(self) -> str:
        recordings = self.listing.recordings
        text = f"{len(recordings)} recordings of {len({r.speaker for r in recordings})} speakers"
        if self._is_ready:
            text += f", in {self.inventory.parts['clip'].nunique()} clips"
        return f"{text}; traits: {', '.join(self.dataset.traits) or 'none'}"

    def _temporary(self) -> str:
        folder = tempfile.mkdtemp(prefix="voxtraits-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    def _open(self) -> Reader:
        source = self.dataset.source
        if source.reader == "demo":
            from voxtraits.corpus.demo import write_demo

            source.path = Path(self._temporary())
            write_demo(source.path, self.dataset.speakers)
        check_paths(self.name, self.dataset)
        return open_reader(find(source.reader, READER, self.study.plugins), source)


def require_corpus(given: object) -> None:
    if not isinstance(given, Corpus):
        raise InputError(
            f"The first argument must be a corpus, not a {type(given).__name__}. Get one from "
            "read_corpus or Corpus.from_frame."
        )


class _FrameReader(Reader):
    def __init__(self, source: Source, table: pd.DataFrame, scores: pd.DataFrame | None) -> None:
        super().__init__(source)
        self._table, self._scores = table, scores

    def recordings(self) -> pd.DataFrame:
        return self._table

    def scores(self) -> Any:
        return super().scores() if self._scores is None else [self._scores]
