"""The files that a plan's jobs read and write."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from voxtraits.anomaly.draws import SELECTION_MAX_FEATURES
from voxtraits.errors import Problems
from voxtraits.names import RATING_FEATURES, SELECTED_PIPELINE, FeatureName, PipelineName, parts_of
from voxtraits.report.catalogue import Entry, catalogue
from voxtraits.text.given import check_lacking
from voxtraits.workflow import layout
from voxtraits.workflow.plan import Plan, shared_pipelines, shared_traits


class Files:
    """Of one dataset."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def at(self, pattern: str, **wildcards: object) -> str:
        return layout.fill(pattern, dataset=self.plan.folder, **wildcards)

    def generated(self) -> list[str]:
        return [] if self.plan.listing else [self.at(layout.SYNTHETIC)]

    def batch(self, shard: object, before: str | None = None) -> str:
        """A shard after the last audio step that is on, or the last before a given one."""
        steps = self.plan.steps
        last = steps[steps.index(before) - 1] if before else steps[-1]
        return self.at(layout.BATCH, step=last, shard=shard)

    def batches(self) -> list[str]:
        return [self.batch(shard) for shard in range(self.plan.shards) if self.plan.has_audio]

    def selected_speech(self, shard: object) -> str:
        return self.at(layout.BATCH, step="select", shard=shard)

    def for_transcripts(self) -> list[str]:
        shards = range(self.plan.shards if self.plan.has_audio else 0)
        recognized = layout.each(self.at(layout.RECOGNIZED), shard=shards)
        return [*map(self.selected_speech, shards), *(recognized if self.plan.recognizes else [])]

    def recognizer(self) -> list[str]:
        return [layout.RECOGNIZER] if self.plan.recognizes else []

    def detector(self) -> list[str]:
        return [layout.DETECTOR] if self.plan.dataset.detects_speech else []

    def imported(self) -> list[str]:
        return layout.each(self.at(layout.IMPORTED), part=self.plan.tables)

    def kind(self, part: str) -> str:
        """Which rule extracts it."""
        if "@" in part:
            return "copies"
        if part in self.plan.text_sets:
            return "words"
        return "embeddings" if self.plan.declared(part).pretrained else "features"

    def shards(self, part: str) -> list[str]:
        if part in self.plan.dataset.feature_tables:
            return [self.at(layout.IMPORTED, part=part)]
        pattern = self.at(layout.SHARD, kind=self.kind(part), part=part)
        return layout.each(pattern, shard=range(self.plan.shards_of(part)))

    def pins(self, feature_sets: Iterable[str]) -> list[str]:
        """Only pretrained extractors have something to fetch."""
        parts = [part for part in parts_of(feature_sets) if self.plan.declared(part).pretrained]
        return layout.each(layout.PINS, part=parts)

    def arrays(self, feature_sets: Iterable[str], traits: Iterable[str] = ()) -> list[str]:
        """The arrays of the sets' parts, and of the copies that the traits train on."""
        parts = []
        for name in feature_sets:
            methods = [m for trait in traits for m in self.plan.study.methods_of(name, trait)]
            for part in FeatureName.parse(name).parts:
                if part not in RATING_FEATURES:
                    parts += [part, *(f"{part}@{method}" for method in methods)]
        return layout.each(self.at(layout.ARRAY), part=dict.fromkeys(parts))

    def exported(self, features: str) -> list[str]:
        """What a feature table is made of: its parts and, with `@`, their copies."""
        parts, method = FeatureName.parse(features)
        names = [*parts, *(f"{part}@{method}" for part in parts if method)]
        return layout.each(self.at(layout.ARRAY), part=names)

    def fits(
        self,
        pattern: str,
        pipelines: Iterable[PipelineName] | None = None,
        traits: Iterable[str] | None = None,
    ) -> list[str]:
        """By default, for all the plan's traits and pipelines, with any stack."""
        names = self.plan.candidates if pipelines is None else pipelines
        return layout.fits(self.at(pattern), traits or self.plan.traits, names)

    def outcomes(self, pipelines: list[PipelineName], traits: list[str] | None = None) -> list[str]:
        """What it takes to stack these pipelines, or to choose among them."""
        fits = (self.fits(pattern, pipelines, traits) for pattern in layout.OUTCOME)
        return [*map(self.at, layout.SPLIT), *(file for own in fits for file in own)]

    def selected(self, pattern: str) -> list[str]:
        return self.fits(pattern, [SELECTED_PIPELINE])

    def anomaly_parts(self, experiment: str) -> list[str]:
        pattern = self.at(layout.ANOMALY_PART, experiment=experiment)
        return [
            layout.fill(pattern, features=features, protocol=protocol)
            for features in self.plan.anomaly_features
            for protocol in self.protocols(experiment)
        ]

    def protocols(self, experiment: str) -> list[str]:
        assert self.plan.dataset.anomaly
        is_ranking = experiment == layout.RANKING
        return [layout.RANKING] if is_ranking else list(self.plan.dataset.anomaly.protocols)

    def table(self, name: str) -> list[str]:
        """The files of a table that a figure names."""
        if name == "selected":
            return self.selected(layout.PREDICTIONS)
        if name == "history":
            return self.fits(layout.HISTORY, self.plan.networks)
        return [self.at(layout.TABLES[name])]

    def tables(self) -> list[str]:
        """The names of the tables that the config asks for."""
        plan, evaluation = self.plan, self.plan.study.evaluation
        names = ["sources", "excluded", "recordings", "turns", "speech"]
        names += ["clips", "targets", "labels"]
        names += ["transcripts"] if plan.text_sets else []
        if plan.traits:
            names += ["folds", "selected", "scores", "inner_scores", "comparisons", "findings"]
            names += ["reliability", "learning_curve"]
            optional = {
                "weights": plan.stacks,
                "beyond_words": plan.sources.has_both,
                "confounds": evaluation.confounds,
                "group_gaps": evaluation.confounds,
                "official": evaluation.protocol == "given",
                "trait_matrix": "score" in plan.dataset.offers and len(plan.traits) > 1,
                "published": plan.dataset.published and "classes" in plan.dataset.offers,
                "audit": evaluation.audit and plan.audited,
                "explanation": plan.explained,
                "history": plan.networks,
                "example": self._has_copies(),
            }
            names += [name for name, wanted in optional.items() if wanted]
        if anomaly := plan.dataset.anomaly:
            experiments = layout.EXPERIMENTS if anomaly.column else ()
            names += [f"anomaly_{name}" for name in (layout.RANKING, *experiments)]
        return names

    def figures(self) -> list[Entry]:
        plan, available = self.plan, {*self.tables(), *self.plan.dataset.offers}
        if len(plan.traits) > 1:
            available.add("several_traits")
        if plan.has_audio:
            available.add("audio")
        if plan.has_audio and plan.dataset.finds_talk(plan.recordings):
            available.add("talk")
        if self._has_copies():
            available.add("copies")
        if any(map(self._is_small, plan.anomaly_features)):
            available.add("few_features")
        for model in plan.models:
            available.update(plan.learner(model).model().offers)
        return [entry for entry in catalogue().values() if entry.needs <= available]

    def has_model(self) -> bool:
        return bool(self.plan.traits and self.plan.portable_pipelines)

    def sign_flips(self) -> list[str]:
        return [self.at(layout.SIGN_FLIPS)] if self.plan.study.evaluation.tests_everyone else []

    def evidence(self) -> list[str]:
        """The names of the tables that the findings are drawn from."""
        names = ("scores", "labels", "official", "comparisons", "confounds", "group_gaps")
        return [name for name in (*names, "beyond_words") if name in self.tables()]

    def for_findings(self) -> list[str]:
        tables = [self.at(layout.TABLES[name]) for name in self.evidence()]
        return [*tables, *layout.each(self.at(layout.TRANSFER), other=self.plan.transfers)]

    def for_model(self) -> list[str]:
        pipelines = self.plan.portable_pipelines
        features = [name.features for name in pipelines]
        return [
            *self.arrays(features, self.plan.traits),
            *self.pins(features),
            *self.recognizer(),
            *([self.at(layout.TRANSCRIPTS)] if self.plan.text_sets else []),
            *self.outcomes(pipelines),
        ]

    def for_transfer(self, test: "Files") -> list[str]:
        pipelines = shared_pipelines(self.plan, test.plan)
        traits = shared_traits(self.plan, test.plan)
        features = [name.features for name in pipelines]
        return [
            *self.arrays(features, traits),
            *self.outcomes(pipelines, traits),
            *test.arrays(features),
            *map(test.at, (*layout.LABELLED, layout.SOUNDS)),
        ]

    def for_figure(self, figure: str) -> list[str]:
        return [file for name in catalogue()[figure].tables for file in self.table(name)]

    def for_report(self) -> list[str]:
        return [
            *(file for name in self.tables() for file in self.table(name)),
            *layout.each(self.at(layout.TRANSFER), other=self.plan.transfers),
            *(self.at(layout.FIGURE, figure=e.name, suffix="png") for e in self.figures()),
            *self.pins(self.plan.features),
            *self.arrays(self.plan.encoders),
            *self.recognizer(),
        ]

    def wanted(self) -> Iterator[str]:
        """All that results/all makes for the dataset, but the model's own folder.

        Snakemake notices a missing file only where it is named as a target, so all are.
        """
        plan = self.plan
        yield from self.generated()
        yield from self.for_report()
        yield from layout.each(self.at(layout.FEATURE_TABLE), features=self._feature_tables())
        for entry in self.figures():
            pattern = self.at(layout.FIGURE, figure=entry.name)
            yield from layout.each(pattern, suffix=layout.FIGURE_SUFFIXES)
        if plan.traits:
            yield self.at(layout.WEIGHTS)
            yield from layout.each(self.at(layout.MANUSCRIPT), file=layout.MANUSCRIPT_FILES)
            for pattern in (layout.PREDICTIONS, layout.SEARCH):
                yield from self.fits(pattern, [*plan.candidates, SELECTED_PIPELINE])
        if self.has_model():
            yield self.at(layout.MODEL_SCORES)

    def _feature_tables(self) -> list[str]:
        """An augmented set has a table for each method."""
        plan, names = self.plan, []
        for features in plan.features:
            for trait in plan.traits or [""]:
                plain, methods = features.partition("@")[0], plan.study.methods_of(features, trait)
                names += [f"{plain}@{method}" for method in methods] or [plain]
        return list(dict.fromkeys(names))

    def _has_copies(self) -> bool:
        return any("@" in name for name in self.plan.features)

    def _is_small(self, features: str) -> bool:
        width = sum(self.plan.declared(part).width for part in parts_of([features]))
        return features == "bf5" or width <= SELECTION_MAX_FEATURES


def overview_files(plans: Mapping[str, Plan]) -> list[str]:
    if not any(plan.traits for plan in plans.values()):
        return []
    figure = layout.each(layout.BEST_FIGURE, suffix=layout.FIGURE_SUFFIXES)
    return [layout.BEST, layout.WINS, *figure]


def all_files(plans: Mapping[str, Plan]) -> list[str]:
    own = (file for plan in plans.values() for file in Files(plan).wanted())
    return [layout.REPORT, layout.PROVENANCE, *overview_files(plans), *own]


def check_inputs(plans: Mapping[str, Plan]) -> None:
    """Stop where transcripts cannot be read, or where a run would write over what it reads."""
    for plan in plans.values():
        check_lacking(plan.transcripts, len(plan.recordings), plan.dataset.max_excluded)
    results = Path(layout.RESULTS).resolve()
    read = {path.resolve() for plan in plans.values() for path in plan.input_tables}
    if inside := {path for path in read if path.is_relative_to(results)}:
        Problems(
            f"{file} is an input, and this run would write it anew. Copy it out of "
            f"{layout.RESULTS}/, and name the copy."
            for file in all_files(plans)
            if Path(file).resolve() in inside
        ).raise_any()
