"""What a study will do, worked out from the config and the file lists before any job starts."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from voxtraits.config.dataset import Dataset
from voxtraits.config.study import Study
from voxtraits.corpus.recordings import Reader, Recording, count_shards
from voxtraits.errors import InputError, Problems
from voxtraits.fingerprint import digest
from voxtraits.names import DEFAULT_COVARIATES, FeatureName, slug
from voxtraits.registry import NETWORKS, RATING_FEATURES, READERS, load

MAX_RECORDINGS = 1_000_000
NAMED_FEATURES = ("egemaps", "prosody")


@dataclass
class Plan:
    """`listing` changes with the recordings or their files, and never with a score."""

    name: str
    study: Study
    dataset: Dataset
    size: int
    has_audio: bool
    shards: int
    listing: str

    @property
    def title(self) -> str:
        return f"{self.name} (synthetic)" if self.dataset.labelling == "synthetic" else self.name

    @property
    def traits(self) -> list[str]:
        return list(self.dataset.trait_names)

    @property
    def features(self) -> list[str]:
        return self.study.features_of(self.dataset, has_audio=self.has_audio)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(self.study.models))

    @property
    def pipelines(self) -> list[tuple[str, str]]:
        """The pairs of feature set and model to evaluate."""
        allowed = self.study.model_features
        pairs = product(self.features, self.models)
        return [(name, model) for name, model in pairs if name in allowed.get(model, [name])]

    @property
    def audio_features(self) -> list[str]:
        """The feature sets that can be computed for new audio."""
        tables = set(self.dataset.feature_tables)
        used = dict(self.pipelines)
        return [name for name in used if not tables & set(FeatureName.parse(name).parts)]

    @property
    def parts(self) -> list[str]:
        return list(
            dict.fromkeys(p for name in self.features for p in FeatureName.parse(name).parts)
        )

    @property
    def tables(self) -> list[str]:
        """The imported tables that are used."""
        used = [*self.parts, *(part for name in self.anomaly_features for part in name.split("+"))]
        return [name for name in self.dataset.feature_tables if name in used]

    @property
    def covariates(self) -> list[str]:
        return DEFAULT_COVARIATES if self.dataset.covariates is None else self.dataset.covariates

    @property
    def named_features(self) -> str | None:
        return next((name for name in NAMED_FEATURES if name in self.parts), None)

    @property
    def anomaly_features(self) -> list[str]:
        anomaly = self.dataset.anomaly
        return (anomaly.features or self.parts) if anomaly else []

    @property
    def figures(self) -> list[str]:
        evaluation, anomaly = self.study.evaluation, self.dataset.anomaly
        augmented = any("@" in name for name in self.features)
        autoencoders = {"asymmetric_ae", "stacked_ae"} & set(self.models)
        supervised = {
            **dict.fromkeys(["labels", "balance", "uar", "roc", "confusion", "calibration"], True),
            "confounds": evaluation.confounds,
            "published": self.dataset.published,
            "audit": evaluation.audit,
            "explanation": self.named_features,
            **{f"augmentation_{name}": augmented for name in ("examples", "signals", "uar")},
            "training": set(NETWORKS) & set(self.models),
            "depth": autoencoders,
        }
        experiments = ["roc", "contamination", "histograms", "threshold"]
        if {"bf5", "prosody"} & set(self.anomaly_features):
            experiments.append("selection")
        return [
            *(["recordings"] if self.has_audio else []),
            *(name for name, wanted in supervised.items() if wanted and self.traits),
            *(f"anomaly_{name}" for name in experiments if anomaly and anomaly.column),
        ]


def open_reader(dataset: Dataset) -> Reader:
    return load(READERS[dataset.reader])(dataset)


def file_state(paths: Iterable[str | Path]) -> list[tuple[int, int, int]]:
    """Each file's size and times of change, or zeros for a missing one."""

    def state(path: str | Path) -> tuple[int, int, int]:
        try:
            status = os.stat(path)
        except OSError:
            return 0, 0, 0
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    return [state(path) for path in paths]


def score_files(dataset: Dataset) -> list[Path]:
    """The files that scores and covariates are read from."""
    if dataset.reader == "spc" and dataset.path:
        return sorted(
            [*dataset.path.glob("Metadata/*.csv"), *dataset.path.glob("Personality_Scores/*.csv")]
        )
    return [path for path in (dataset.recordings, dataset.scores) if path]


def make_plans(study: Study) -> dict[str, Plan]:
    """By the dataset's name in paths. Raises for all the mistakes that it finds."""
    plans, problems, files = {}, Problems(), {}
    folders = [study.trillsson, *(Path(encoder.model) for encoder in study.encoders.values())]
    for folder in folders:
        if folder and folder.is_absolute() and not folder.is_dir():
            problems.append(f"The encoder's folder {folder} does not exist. Correct the path.")
    for name, dataset in study.datasets.items():
        with problems.collect():
            plans[slug(name)], recordings = make_plan(name, study, dataset)
            files[name] = {recording.path for recording in recordings} - {""}
    for a, b in study.evaluation.transfer if not problems else []:
        if a == b or files[a] & files[b]:
            problems.append(f"evaluation.transfer: '{a}' and '{b}' share recordings, which leaks.")
        elif not set(plans[slug(a)].features) & set(plans[slug(b)].features):
            problems.append(f"evaluation.transfer: '{a}' and '{b}' have no feature set in common.")
    problems.raise_any()
    return plans


def check_paths(name: str, dataset: Dataset) -> None:
    paths = {"path": dataset.path, "recordings": dataset.recordings, "scores": dataset.scores}
    paths |= {f"feature_tables.{key}": path for key, path in dataset.feature_tables.items()}
    Problems(
        f"datasets.{name}.{key}: {path} does not exist. Put the data there, or correct the path, "
        "which is relative to the config file."
        for key, path in paths.items()
        if path and not path.exists()
    ).raise_any()


def make_plan(name: str, study: Study, dataset: Dataset) -> tuple[Plan, list[Recording]]:
    if dataset.reader == "demo":
        return Plan(name, study, dataset, 6 * dataset.speakers, True, 2, ""), []
    check_paths(name, dataset)
    reader = open_reader(dataset)
    recordings = reader.recordings()
    if len(recordings) > MAX_RECORDINGS:
        raise InputError(f"{name} is over the limit of {MAX_RECORDINGS:,} recordings.")
    has_audio = bool(recordings[0].path)
    files = list(dict.fromkeys(recording.path for recording in recordings if recording.path))
    states = file_state(files)
    shards = count_shards(recordings, sum(size for size, *_ in states))
    listing = digest(list(map(repr, recordings)), states, reader.skipped)
    plan = Plan(name, study, dataset, len(recordings), has_audio, shards, listing)
    missing = [file for file, state in zip(files, states, strict=True) if not any(state)]
    Problems(_check(plan, recordings, missing, len(files))).raise_any()
    return plan, recordings


def _check(
    plan: Plan, recordings: list[Recording], missing: list[str], files: int
) -> Iterable[str]:
    name, dataset = plan.name, plan.dataset
    speakers = len({recording.speaker for recording in recordings})
    needed = 2 * plan.study.evaluation.speakers_per_class if plan.traits else 3
    if speakers < needed:
        yield (
            f"{name} has {speakers} speakers, and the evaluation needs at least {needed}. "
            "Add speakers, or lower evaluation.folds."
        )
    if len(missing) > dataset.max_excluded * files:
        yield (
            f"{name}: {len(missing)} of {files} audio files do not exist, such as {missing[0]}. "
            "Files are relative to the table, or to the dataset's 'path'."
        )
    if not plan.pipelines:
        yield f"{name} can have none of the feature sets. List its own under its 'features'."
    own = {*dataset.feature_tables, *RATING_FEATURES}
    for part in [*plan.parts, *(p for f in plan.anomaly_features for p in f.split("+"))]:
        if not plan.has_audio and part not in own:
            yield f"{name} has no 'file' column, so it has no audio for '{part}'."
