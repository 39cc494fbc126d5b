"""What a study will do, worked out from the config and the tables before any job starts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from voxtraits.config.dataset import Dataset, Source
from voxtraits.config.study import Study
from voxtraits.corpus.listing import Listing, check_paths, list_recordings, open_reader
from voxtraits.corpus.recordings import Recording, count_shards
from voxtraits.corpus.tables import Table
from voxtraits.errors import InputError, Problems
from voxtraits.evaluation.learner import Learner
from voxtraits.features.base import Extractor, worth_explaining
from voxtraits.features.recipe import Recipe, source_of
from voxtraits.names import (
    RATING_FEATURES,
    STACK_PIPELINE,
    FeatureName,
    PipelineName,
    parts_of,
    slug,
)
from voxtraits.plugins import MODEL, READER, Plugin, find
from voxtraits.report.sources import Sources
from voxtraits.text.given import (
    NO_TRANSCRIPTS,
    Transcripts,
    check_participant,
    given_transcripts,
    has_transcripts,
)
from voxtraits.workflow import layout

DEMO_UTTERANCES, DEMO_SHARDS = 6, 2


@dataclass
class Plan:
    """One dataset's. The demo has no `listing` yet, since the run generates its corpus."""

    name: str
    study: Study
    listing: Listing | None = None
    # All tables that scores and covariates are read from.
    score_tables: list[Table] = field(default_factory=list)

    @property
    def dataset(self) -> Dataset:
        return self.study.datasets[self.name]

    @property
    def folder(self) -> str:
        """The dataset's name in paths."""
        return slug(self.name)

    @property
    def title(self) -> str:
        return self.dataset.title(self.name)

    @property
    def traits(self) -> list[str]:
        return list(self.dataset.trait_names)

    @cached_property
    def reader(self) -> Plugin:
        return find(self.dataset.reader, READER, self.study.plugins)

    @property
    def source(self) -> Source:
        if self.listing:
            return self.dataset.source
        return Source(reader="demo", path=Path(layout.fill(layout.SYNTHETIC, dataset=self.folder)))

    @property
    def audio_folder(self) -> Path:
        return self.listing.reader.folder if self.listing else Path(str(self.source.path))

    @property
    def recordings(self) -> list[Recording]:
        return self.listing.recordings if self.listing else []

    @cached_property
    def sizes(self) -> dict[str, int | None]:
        """Each audio file's bytes by its path, or None for one that is missing."""
        return {path: _size(path) for path in {r.path: None for r in self.recordings} if path}

    @cached_property
    def turn_files(self) -> list[str]:
        return list(dict.fromkeys(r.turns_path for r in self.recordings if r.turns_path))

    @property
    def size(self) -> int:
        return len(self.recordings) or DEMO_UTTERANCES * self.dataset.speakers

    @property
    def has_audio(self) -> bool:
        return self.listing is None or self.listing.has_audio

    @cached_property
    def shards(self) -> int:
        if not self.listing:
            return DEMO_SHARDS
        return count_shards(self.recordings, sum(size or 0 for size in self.sizes.values()))

    @property
    def steps(self) -> list[str]:
        """The steps of the audio chain that are on."""
        return list(self.dataset.preprocess.steps())

    @cached_property
    def features(self) -> list[str]:
        return self.study.features_of(self.dataset, has_audio=self.has_audio)

    @cached_property
    def anomaly_features(self) -> list[str]:
        return self.study.anomaly_features(self.dataset, has_audio=self.has_audio)

    @cached_property
    def tables(self) -> list[str]:
        return self.study.tables_of(self.dataset, has_audio=self.has_audio)

    @cached_property
    def text_sets(self) -> list[str]:
        return self.study.text_sets_of(self.dataset, has_audio=self.has_audio)

    @property
    def recognizes(self) -> bool:
        return bool(self.text_sets) and self.dataset.recognizes

    @cached_property
    def transcripts(self) -> Transcripts:
        """Those that the user has, if any feature set needs them."""
        if not (self.text_sets and self.listing):
            return Transcripts()
        return given_transcripts(self.listing, self.dataset)

    @cached_property
    def sources(self) -> Sources:
        return Sources({p: source_of(self.study, self.dataset, p) for p in parts_of(self.sets)})

    @cached_property
    def pipelines(self) -> list[PipelineName]:
        return self.study.pipelines(self.features, self.study.models)

    @property
    def stacks(self) -> bool:
        return self.study.evaluation.stacks(self.pipelines)

    @property
    def candidates(self) -> list[PipelineName]:
        """What `selected` chooses from."""
        return [*self.pipelines, STACK_PIPELINE] if self.stacks else self.pipelines

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(name.model for name in self.pipelines))

    @property
    def portable_pipelines(self) -> list[PipelineName]:
        """Those that can be applied to new audio or transcripts."""
        tables = set(self.dataset.feature_tables)
        return [name for name in self.pipelines if tables.isdisjoint(parts_of([name.features]))]

    @property
    def audited(self) -> list[PipelineName]:
        models = self.study.evaluation.audit_models or self.models
        return [name for name in self.pipelines if name.model in models]

    @property
    def networks(self) -> list[PipelineName]:
        return [name for name in self.pipelines if self.learner(name.model).model().is_network]

    @property
    def plugins(self) -> list[Plugin]:
        """Its reader, models and feature sets, built in or not."""
        models = [self.learner(model).plugin for model in self.models]
        return [self.reader, *models, *(self.recipe(part).plugin for part in self.extracted)]

    @property
    def imports(self) -> list[str]:
        """Slow modules that its jobs need besides their stages. Users' code is not among them."""
        modules = ["matplotlib.backends.backend_pdf", "matplotlib.backends.backend_svg"]
        modules += [plugin.module for plugin in self.plugins if plugin.is_built_in]
        modules += [module for part in self.extracted for module in self.declared(part).imports]
        return [*modules, "noisereduce"] if "denoise" in self.steps else modules

    @property
    def input_tables(self) -> list[Path]:
        features = [path for files in self.dataset.feature_tables.values() for path in files]
        texts = [p for p in self.dataset.transcripts if isinstance(p, Path) and p.is_file()]
        return [*(table.path for table in self.score_tables), *features, *texts]

    @property
    def extracted(self) -> list[str]:
        """The single feature sets that come from audio or transcripts."""
        own = (*self.dataset.feature_tables, *RATING_FEATURES)
        return [p for p in parts_of([*self.features, *self.anomaly_features]) if p not in own]

    @property
    def encoders(self) -> list[str]:
        used = parts_of(self.features)
        return [part for part in self.extracted if part in used and part in self.study.encoders]

    @property
    def sets(self) -> list[str]:
        """The feature sets that some pipeline uses, each once whatever its copies."""
        return list(dict.fromkeys(name.features.partition("@")[0] for name in self.pipelines))

    @property
    def explained(self) -> list[str]:
        tables, parts = self.dataset.feature_tables, parts_of(self.features)
        return worth_explaining({p: None if p in tables else self.declared(p) for p in parts})

    @property
    def transfers(self) -> list[str]:
        """The datasets that its models are tested on."""
        return [slug(test) for train, test in self.study.evaluation.transfer if train == self.name]

    def shards_of(self, part: str) -> int:
        """All transcripts are read in one job."""
        return 1 if part in self.text_sets else self.shards

    def learner(self, model: str) -> Learner:
        if model not in self._learners:
            plugin, study = find(model, MODEL, self.study.plugins), self.study
            grid = study.grids.get(model, {})
            self._learners[model] = Learner.of(plugin, grid, study.evaluation, study.device)
        return self._learners[model]

    def recipe(self, part: str) -> Recipe:
        name = FeatureName.parse(part).parts[0]
        if name not in self._recipes:
            self._recipes[name] = Recipe.of(self.study, name)
        return self._recipes[name]

    def declared(self, part: str) -> type[Extractor]:
        """What a single feature set says of itself. A table says nothing."""
        is_table = part in self.dataset.feature_tables or part in RATING_FEATURES
        return Extractor if is_table else self.recipe(part).declared

    def methods(self, features: Iterable[str]) -> dict[str, dict[str, list[str]]]:
        """The augmentations to choose from, by feature set and trait."""
        return {name: {t: self.study.methods_of(name, t) for t in self.traits} for name in features}

    def __post_init__(self) -> None:
        self._learners: dict[str, Learner] = {}
        self._recipes: dict[str, Recipe] = {}


def make_plans(study: Study) -> dict[str, Plan]:
    """By the dataset's name in paths. Raises for all the mistakes that it finds."""
    plans, problems = {}, Problems()
    models = [study.recognizer.model, *(encoder.model for encoder in study.encoders.values())]
    folders = [study.trillsson, *map(Path, models)]
    for folder in folders:
        if folder and folder.is_absolute() and not folder.is_dir():
            problems.append(f"The model's folder {folder} does not exist. Correct the path.")
    for name in study.datasets:
        with problems.collect():
            plans[slug(name)] = _make_plan(name, study)
    problems.raise_any()
    for train, test in study.evaluation.transfer:
        a, b = plans[slug(train)], plans[slug(test)]
        pair = f"evaluation.transfer: '{train}' and '{test}'"
        if a is b or a.sizes.keys() & b.sizes.keys():
            problems.append(f"{pair} share recordings, which leaks.")
        elif not shared_pipelines(a, b):
            problems.append(f"{pair} have no feature set in common.")
    problems.raise_any()
    return plans


def shared_pipelines(train: Plan, test: Plan) -> list[PipelineName]:
    return [name for name in train.pipelines if name.features in test.features]


def shared_traits(train: Plan, test: Plan) -> list[str]:
    return [trait for trait in train.traits if trait in test.traits]


def _make_plan(name: str, study: Study) -> Plan:
    plan = Plan(name, study)
    if plan.dataset.reader != "demo":
        check_paths(name, plan.dataset)
        plan.listing = list_recordings(open_reader(plan.reader, plan.dataset.source))
        plan.score_tables = [plan.listing.table, *plan.listing.score_tables()]
        check_participant(plan.listing, plan.dataset)
        Problems(_check(plan)).raise_any()
    elif plan.text_sets:
        raise InputError(
            f"{name} is synthetic and has no words. Name your own data, or other sets."
        )
    return plan


def _check(plan: Plan) -> Iterator[str]:
    name = plan.name
    speakers = len({recording.speaker for recording in plan.recordings})
    needed = 2 * plan.study.evaluation.speakers_per_class if plan.traits else 3
    if speakers < needed:
        yield (
            f"{name} has {speakers} speakers, and the evaluation needs at least {needed}. "
            "Add speakers, or lower evaluation.folds."
        )
    missing = [path for path, size in plan.sizes.items() if size is None]
    if len(missing) > plan.dataset.max_excluded * len(plan.sizes):
        yield (
            f"{name}: {len(missing)} of {len(plan.sizes)} audio files do not exist, such as "
            f"{missing[0]}. Files are relative to the table, or to the dataset's 'path'."
        )
    missing = [path for path in plan.turn_files if _size(path) is None]
    if len(missing) > plan.dataset.max_excluded * len(plan.turn_files):
        yield (
            f"{name}: {len(missing)} of {len(plan.turn_files)} files of turns do not exist, such "
            f"as {missing[0]}. Correct 'turns', which is relative to the config file."
        )
    for table in set(plan.dataset.word_tables) - set(plan.dataset.feature_tables):
        yield f"{name}: 'word_tables' has '{table}', which is none of its 'feature_tables'."
    if not plan.pipelines:
        yield f"{name} can have none of the feature sets. List its own under its 'features'."
    if not plan.has_audio:
        for part in (part for part in plan.extracted if part not in plan.text_sets):
            yield f"{name} has no 'file' column, so it has no audio for '{part}'."
    if plan.listing and plan.text_sets and not has_transcripts(plan.listing, plan.dataset):
        others = "" if plan.has_audio else " Or give it a 'file' column or 'feature_tables'."
        yield f"{name}: {NO_TRANSCRIPTS}{others}"


def _size(path: str) -> int | None:
    try:
        return os.stat(path).st_size
    except OSError:
        return None
