"""What each rule's stage is told. A job reruns when that changes, and for no other setting."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxtraits.audio.copies import Copies
from voxtraits.config.audio import AugmentSizes
from voxtraits.config.learning import Splitting
from voxtraits.config.text import COLUMN
from voxtraits.features.recipe import Recipe, source_of
from voxtraits.fingerprint import digest
from voxtraits.names import FeatureName, PipelineName, parts_of, slug
from voxtraits.report.catalogue import catalogue
from voxtraits.report.methods import Methods
from voxtraits.workflow import layout, provenance
from voxtraits.workflow.plan import Plan, shared_pipelines, shared_traits
from voxtraits.workflow.record import Stage

if TYPE_CHECKING:
    from voxtraits.workflow.run import Run

COVARIATE_KEYS = {"traits", "covariates", "categorical", "continuous"}
SCALE_KEYS = {"questionnaire", "scale", "scales"}
SCORE_KEYS = {*COVARIATE_KEYS, *SCALE_KEYS, "high", "labels", "threshold"}
SCORE_KEYS |= {"missing", "answers", "reverse"}
TEXT_KEYS = {"transcripts", "language", "equal_rows"}
LABEL_KEYS = {*SCALE_KEYS, "traits", "labels", "threshold", "raters", "reliability"}


def generate_demo(run: "Run", plan: Plan) -> Stage:
    return Stage("demo", {"speakers": plan.dataset.speakers})


def list_recordings(run: "Run", plan: Plan) -> Stage:
    settings = {"reader": plan.reader, "source": plan.source, "shards": plan.shards}
    return Stage("corpus", settings, {"listing": provenance.listing(plan)}, [plan.reader.source])


def read_scores(run: "Run", plan: Plan) -> Stage:
    dataset = plan.dataset.model_dump(include=SCORE_KEYS) | plan.source.model_dump()
    if anomaly := plan.dataset.anomaly:
        dataset["anomaly"] = anomaly.model_dump(include={"column", "normal"})
    # A corrected transcript changes no score.
    named = {*plan.dataset.trait_names, *map(slug, plan.dataset.covariate_names)}
    unread = {COLUMN: None} if plan.text_sets and COLUMN not in named else {}
    tables = [(table.columns | unread, table.titles, table.labels) for table in plan.score_tables]
    inputs = {"tables": digest(tables)}
    return Stage(
        "corpus", {"reader": plan.reader, "dataset": dataset}, inputs, [plan.reader.source]
    )


def fetch_detector(run: "Run") -> Stage:
    return Stage("detector")


def process_audio(run: "Run", plan: Plan, step: str) -> Stage:
    inputs = {"audio": provenance.audio(plan, run.hashes)} if step == "decode" else {}
    return Stage("audio", {"sound": _sound(plan, step)}, inputs)


def gather_clips(run: "Run", plan: Plan) -> Stage:
    settings = {
        "folder": plan.audio_folder,
        "keep_equal": plan.dataset.equal_rows == "keep",
        "last_step": plan.steps[-1],
        "shards": plan.shards if plan.has_audio else 0,
        "tables": plan.tables,
        "max_excluded": plan.dataset.max_excluded,
        "wordless": plan.transcripts.lacking,
    }
    return Stage("clips", settings)


def fetch_recognizer(run: "Run") -> Stage:
    recognizer = run.study.recognizer
    inputs = (
        {"model": run.hashes.of(recognizer.model)} if isinstance(recognizer.model, Path) else {}
    )
    return Stage("recognition", {"recognizer": recognizer}, inputs)


def recognize_speech(run: "Run", plan: Plan) -> Stage:
    settings = {"recognizer": run.study.recognizer, "language": plan.dataset.language}
    recordings = {"sound": _sound(plan, "select"), "skipped": sorted(plan.transcripts.settled)}
    return Stage("recognition", settings | recordings)


def gather_transcripts(run: "Run", plan: Plan) -> Stage:
    dataset = plan.dataset.model_dump(include=TEXT_KEYS) | plan.source.model_dump()
    shards = plan.shards if plan.has_audio else 0
    settings = {"reader": plan.reader, "dataset": dataset | {"traits": []}, "shards": shards}
    inputs = {"transcripts": provenance.transcripts(plan)}
    return Stage("transcripts", settings, inputs, [plan.reader.source])


def extract_words(run: "Run", plan: Plan, part: str) -> Stage:
    recipe = plan.recipe(part)
    return Stage("words", {"recipe": recipe}, _files(run, recipe), [recipe.plugin.source])


def label_clips(run: "Run", plan: Plan) -> Stage:
    evaluation = plan.study.evaluation.model_dump(include={"protocol", "criterion"})
    dataset = plan.dataset.model_dump(include=LABEL_KEYS)
    return Stage("clips", {"dataset": dataset, "evaluation": evaluation, "tables": plan.tables})


def split_speakers(run: "Run", plan: Plan) -> Stage:
    return Stage("splits", {"traits": plan.traits, "splitting": _splitting(plan)})


def fetch_extractor(run: "Run", part: str) -> Stage:
    recipe = Recipe.of(run.study, part)
    return Stage("fetching", {"recipe": recipe}, _files(run, recipe), [recipe.plugin.source])


def extract_features(run: "Run", plan: Plan, part: str) -> Stage:
    recipe, method = plan.recipe(part), FeatureName.parse(part).augmentation
    settings = {
        "recipe": recipe,
        "copies": Copies(method, _sizes(plan), plan.study.evaluation.seed) if method else None,
        "sound": _sound(plan),
        "shards": plan.shards,
    }
    return Stage("extraction", settings, _files(run, recipe), [recipe.plugin.source])


def augment_example(run: "Run", plan: Plan) -> Stage:
    settings = {"sound": _sound(plan), "sizes": _sizes(plan), "seed": plan.study.evaluation.seed}
    return Stage("example", settings)


def import_features(run: "Run", plan: Plan, part: str) -> Stage:
    files, dataset = plan.dataset.feature_tables[part], plan.dataset
    settings = {"files": files, "folder": plan.audio_folder, "traits": plan.traits}
    inputs = {"table": digest([(run.hashes.of(file), file.suffix) for file in files])}
    return Stage("importing", settings | {"columns": dataset.columns}, inputs)


def gather_features(run: "Run", plan: Plan, part: str) -> Stage:
    is_table = part in plan.dataset.feature_tables
    kind = None if is_table else run.files[plan.folder].kind(part)
    source = source_of(plan.study, plan.dataset, FeatureName.parse(part).parts[0])
    return Stage("features", {"kind": kind, "shards": plan.shards_of(part), "source": source})


def export_features(run: "Run", plan: Plan) -> Stage:
    return Stage("features")


def train_model(run: "Run", plan: Plan, features: str, model: str) -> Stage:
    learner = plan.learner(model)
    settings = {"learner": learner, "methods": plan.methods([features])[features]}
    return Stage("training", settings, loads=[learner.plugin.source])


def audit_model(run: "Run", plan: Plan, features: str, model: str) -> Stage:
    training = train_model(run, plan, features, model)
    settings = training.settings | {"splitting": _splitting(plan)}
    return replace(training, module="audit", settings=settings)


def gather_audit(run: "Run", plan: Plan) -> Stage:
    return Stage("joining", {"traits": plan.traits, "pipelines": plan.audited})


def stack_sets(run: "Run", plan: Plan) -> Stage:
    return Stage("stacking", {"pipelines": plan.pipelines})


def select_pipeline(run: "Run", plan: Plan) -> Stage:
    return Stage("selection", {"pipelines": plan.candidates})


def bootstrap_scores(run: "Run", plan: Plan) -> Stage:
    settings = {"traits": plan.traits, "pipelines": plan.candidates}
    return Stage("statistics", settings | _resampling(plan))


def flip_signs(run: "Run", plan: Plan) -> Stage:
    evaluation = plan.study.evaluation
    dataset = plan.dataset.model_dump(include=COVARIATE_KEYS)
    if not evaluation.confounds:
        dataset = {"traits": plan.dataset.traits, "covariates": []}
    return Stage("sign_flips", {"dataset": dataset, "sets": plan.sets, "seed": evaluation.seed})


def test_significance(run: "Run", plan: Plan) -> Stage:
    settings = {"traits": plan.traits, "pipelines": plan.candidates}
    return Stage("statistics", settings | {"flipped": plan.study.evaluation.tests_everyone})


def score_official(run: "Run", plan: Plan) -> Stage:
    return Stage("statistics", {"traits": plan.traits})


def compare_published(run: "Run", plan: Plan) -> Stage:
    return Stage("statistics", {"figures": plan.dataset.published})


def check_confounds(run: "Run", plan: Plan) -> Stage:
    settings = {
        "dataset": plan.dataset.model_dump(include=COVARIATE_KEYS),
        "flipped": plan.study.evaluation.tests_everyone,
    }
    return Stage("confounds", settings | _resampling(plan))


def test_beyond_words(run: "Run", plan: Plan) -> Stage:
    settings = {"traits": plan.traits, "pipelines": plan.pipelines, "sets": plan.sets}
    return Stage("beyond_words", settings | {"evaluation": _evaluation(plan)})


def assess_reliability(run: "Run", plan: Plan) -> Stage:
    return Stage("validity", {"traits": plan.traits})


def correlate_traits(run: "Run", plan: Plan) -> Stage:
    return Stage("validity", {"traits": plan.traits, "sets": plan.sets})


def trace_learning(run: "Run", plan: Plan) -> Stage:
    return Stage("planning", {"traits": plan.traits, "sets": plan.sets} | _resampling(plan))


def explain_traits(run: "Run", plan: Plan) -> Stage:
    settings = {"traits": plan.traits, "sets": plan.explained or ["egemaps"]}
    return Stage("explanation", settings | {"seed": plan.study.evaluation.seed})


def state_findings(run: "Run", plan: Plan) -> Stage:
    settings = {
        "names": plan.dataset.trait_names,
        "sources": plan.sources,
        "transfers": plan.transfers,
    }
    return Stage("findings", settings | {"tables": run.files[plan.folder].evidence()})


def count_wins(run: "Run") -> Stage:
    kinds = {
        name: {
            "dataset": plan.title,
            "labelling": plan.dataset.labelling or "not stated",
            "style": plan.dataset.style or "not stated",
        }
        for name, plan in run.plans.items()
        if plan.traits
    }
    return Stage("overview", {"kinds": kinds})


def save_model(run: "Run", plan: Plan) -> Stage:
    dataset, pipelines = plan.dataset, plan.portable_pipelines
    recipes = {part: plan.recipe(part) for part in parts_of(p.features for p in pipelines)}
    origin = {
        "dataset": plan.name,
        "labelling": dataset.labelling,
        "names": dataset.trait_names,
        "sample_rate": plan.study.sample_rate,
        "preprocess": dataset.preprocess,
        "language": dataset.language,
        "recognizer": plan.study.recognizer if plan.recognizes else None,
    }
    stage = _refit(plan, pipelines, plan.traits)
    stage.settings |= {"origin": origin, "recipes": recipes, "has_words": bool(plan.text_sets)}
    stage.inputs = {"templates": provenance.templates()}
    folder = Path(layout.fill(layout.MODEL, dataset=plan.folder))
    stage.is_incomplete = not all((folder / file).is_file() for file in layout.MODEL_FILES)
    return stage


def transfer_model(run: "Run", plan: Plan, other: str) -> Stage:
    test = run.plans[other]
    stage = _refit(plan, shared_pipelines(plan, test), shared_traits(plan, test))
    stage.settings["folders"] = {own.folder: own.audio_folder for own in (plan, test)}
    stage.settings["keep_equal"] = test.dataset.equal_rows == "keep"
    return stage


def study_anomalies(run: "Run", plan: Plan) -> Stage:
    assert plan.dataset.anomaly
    anomaly = plan.dataset.anomaly.model_dump(include={"column", "normal", "draws"})
    return Stage("anomaly", {"anomaly": anomaly, "seed": plan.study.evaluation.seed})


def rank_clips(run: "Run", plan: Plan) -> Stage:
    return Stage("anomaly", {"seed": plan.study.evaluation.seed})


def gather_anomalies(run: "Run", plan: Plan, experiment: str) -> Stage:
    protocols = run.files[plan.folder].protocols(experiment)
    return Stage("joining", {"feature_sets": plan.anomaly_features, "protocols": protocols})


def plot_figure(run: "Run", plan: Plan, figure: str) -> Stage:
    networks = plan.networks if "history" in catalogue()[figure].tables else []
    return _figure(figure, plan.title, plan.dataset.trait_names, networks)


def plot_best(run: "Run") -> Stage:
    names = {k: v for plan in run.plans.values() for k, v in plan.dataset.trait_names.items()}
    return _figure("best", "All datasets", names, [])


def export_tables(run: "Run", plan: Plan) -> Stage:
    return Stage("manuscript", {"title": plan.title, "names": plan.dataset.trait_names})


def write_report(run: "Run") -> Stage:
    chapters = [_chapter(run, plan) for plan in run.plans.values()]
    settings = {
        "chapters": chapters,
        "overview": catalogue()["best"].caption
        if any(p.traits for p in run.plans.values())
        else None,
        "provenance": provenance.of_study(run.study, run.plans, run.hashes),
    }
    return Stage("report", settings, {"templates": provenance.templates()})


def _sound(plan: Plan, last_step: str | None = None) -> dict[str, Any]:
    """The audio chain up to a step, so that a job can make lost audio again."""
    steps = plan.steps[: plan.steps.index(last_step) + 1] if last_step else plan.steps
    return {
        "folder": plan.audio_folder,
        "rate": plan.study.sample_rate,
        "preprocess": plan.dataset.preprocess.only(steps),
        "last_step": steps[-1],
    }


def _files(run: "Run", recipe: Recipe) -> dict[str, str]:
    return {key: run.hashes.of(path) for key, path in recipe.files.items()}


def _sizes(plan: Plan) -> AugmentSizes:
    return AugmentSizes(**plan.study.augment.model_dump(include=set(AugmentSizes.model_fields)))


def _splitting(plan: Plan) -> dict[str, Any]:
    return plan.study.evaluation.model_dump(include=set(Splitting.model_fields))


def _resampling(plan: Plan) -> dict[str, Any]:
    return plan.study.evaluation.model_dump(include={"resamples", "seed"})


def _evaluation(plan: Plan) -> dict[str, Any]:
    return plan.study.evaluation.model_dump(exclude={"audit", "audit_models", "transfer"})


def _refit(plan: Plan, pipelines: list[PipelineName], traits: list[str]) -> Stage:
    learners = {name.model: plan.learner(name.model) for name in pipelines}
    training = {
        "traits": traits,
        "pipelines": pipelines,
        "learners": learners,
        "methods": plan.methods(name.features for name in pipelines),
        "evaluation": _evaluation(plan),
    }
    loads = [learner.plugin.source for learner in learners.values()]
    return Stage("deployment", {"training": training}, loads=loads)


def _figure(name: str, title: str, names: dict[str, str], networks: list[PipelineName]) -> Stage:
    module = catalogue()[name].function.__module__
    settings = {"module": module, "title": title, "names": names, "networks": networks}
    return Stage("figures", settings, loads=[module])


def _chapter(run: "Run", plan: Plan) -> dict[str, Any]:
    study, files = plan.study, run.files[plan.folder]
    learners = [plan.learner(model) for model in plan.models if plan.traits]
    methods = Methods(
        dataset=plan.dataset,
        evaluation=study.evaluation,
        sample_rate=study.sample_rate,
        copies=study.augment.copies,
        features=plan.features,
        models=[learner.description for learner in learners],
        citations=[plan.reader.load().citation, *(learner.citation for learner in learners)],
        sources=plan.sources,
        has_audio=plan.has_audio,
        recognizer=study.recognizer if plan.recognizes else None,
    )
    return {
        "title": plan.title,
        "folder": plan.folder,
        "methods": methods,
        "recipes": {p: plan.recipe(p) for p in parts_of(plan.features) if p in plan.extracted},
        "tables": [name for name in files.tables() if name in layout.TABLES and name != "example"],
        "transfers": plan.transfers,
        "networks": plan.networks,
        "figures": {entry.name: (entry.section, entry.caption) for entry in files.figures()},
    }
