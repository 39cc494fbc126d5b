"""Where everything is under results/, as patterns with Snakemake's wildcards.

docs/results.md describes what is not under work/.
"""

from collections.abc import Iterable

from voxtraits.names import SELECTED_PIPELINE, STACK_PIPELINE, PipelineName

RESULTS = "results"
ALL = "results/all"
CACHE = "results/cache"
LOGS = "results/logs"
OUTDATED = "results/outdated"

REPORT = "results/report.html"
PROVENANCE = "results/provenance.json"
BEST = "results/best.csv"
WINS = "results/wins.csv"
BEST_FIGURE = "results/figures/best.{suffix}"

DATASET = "results/{dataset}"
SYNTHETIC = "results/{dataset}/synthetic"
SOURCES = "results/{dataset}/sources.csv"
EXCLUDED = "results/{dataset}/excluded.csv"
RECORDINGS = "results/{dataset}/recordings.csv"
TURNS = "results/{dataset}/turns.csv"
SPEECH = "results/{dataset}/speech.csv"
TRANSCRIPTS = "results/{dataset}/transcripts.csv"
CLIPS = "results/{dataset}/clips.csv"
TARGETS = "results/{dataset}/targets.csv"
LABELS = "results/{dataset}/labels.csv"
FOLDS = "results/{dataset}/folds.csv"
FEATURE_TABLE = "results/{dataset}/features/{features}.parquet"
PREDICTIONS = "results/{dataset}/predictions/{features}/{trait}/{model}.csv"
SEARCH = "results/{dataset}/search/{features}/{trait}/{model}.csv"
SCORES = "results/{dataset}/scores.csv"
INNER_SCORES = "results/{dataset}/inner_scores.csv"
WEIGHTS = "results/{dataset}/weights.csv"
COMPARISONS = "results/{dataset}/comparisons.csv"
CONFOUNDS = "results/{dataset}/confounds.csv"
BEYOND_WORDS = "results/{dataset}/beyond_words.csv"
GROUP_GAPS = "results/{dataset}/group_gaps.csv"
OFFICIAL = "results/{dataset}/official.csv"
RELIABILITY = "results/{dataset}/reliability.csv"
TRAIT_MATRIX = "results/{dataset}/trait_matrix.csv"
LEARNING_CURVE = "results/{dataset}/learning_curve.csv"
FINDINGS = "results/{dataset}/findings.csv"
PUBLISHED = "results/{dataset}/published.csv"
AUDIT = "results/{dataset}/audit.csv"
EXPLANATION = "results/{dataset}/explanation.csv"
TRANSFER = "results/{dataset}/transfer/{other}.csv"
ANOMALY = "results/{dataset}/anomaly/{experiment}.csv"
MANUSCRIPT = "results/{dataset}/tables/{file}"
MODEL = "results/{dataset}/model"
MODEL_SCORES = "results/{dataset}/model_scores.csv"
FIGURE = "results/{dataset}/figures/{figure}.{suffix}"

# Intermediate files.
WORK = "results/{dataset}/work"
LISTING = "results/{dataset}/work/listing.json"
ANNOTATIONS = "results/{dataset}/work/annotations.json"
BATCH = "results/{dataset}/work/audio/{step}/{shard}.json"
SOUNDS = "results/{dataset}/work/sounds.json"
SEEN_CLIPS = "results/{dataset}/work/seen.csv"
SIGN_FLIPS = "results/{dataset}/work/sign_flips.csv"
RATINGS = "results/{dataset}/work/ratings.csv"
PINS = "results/work/extractors/{part}.json"
DETECTOR = "results/work/detector.json"
RECOGNIZER = "results/work/recognizer.json"
RECOGNIZED = "results/{dataset}/work/recognized/{shard}.json"
SHARD = "results/{dataset}/work/shards/{kind}/{part}/{shard}.npz"
IMPORTED = "results/{dataset}/work/imported/{part}.npz"
ARRAY = "results/{dataset}/work/features/{part}.npz"
EXAMPLE = "results/{dataset}/work/example.parquet"
VALIDATION = "results/{dataset}/work/validation/{features}/{trait}/{model}.csv"
LEAKING = "results/{dataset}/work/leaking/{features}/{trait}/{model}.csv"
HISTORY = "results/{dataset}/work/history/{features}/{trait}/{model}.csv"
REPLICATES = "results/{dataset}/work/replicates.parquet"
AUDIT_PART = "results/{dataset}/work/audit/{features}/{trait}/{model}.csv"
ANOMALY_PART = "results/{dataset}/work/anomaly/{features}/{protocol}/{experiment}.csv"

# What runs keep for themselves. Stages that serve all datasets have no dataset's name.
SETTINGS = "results/{dataset}/work/settings/{name}.json"
SHARED_SETTINGS = "results/work/settings/{name}.json"
WRITER = "results/work/writer"
TIMES = "results/work/times.json"
PARTIAL = "results/work/partial"

FIGURE_SUFFIXES = ("png", "svg", "pdf", "csv")
MANUSCRIPT_FILES = ("headline.tex", "headline.md", "scores.tex", "scores.md")
MODEL_FILES = ("model.json", "weights.safetensors", "README.md")
EXPERIMENTS = ("scores", "roc", "contamination", "histograms", "threshold", "selection")
# The ranking needs no classes and so no protocol. This stands for both in its paths.
RANKING = "ranking"

# What a stage needs to know the traits, and the folds.
LABELLED = (CLIPS, TARGETS, LABELS)
SPLIT = (FOLDS, SEEN_CLIPS)
# What a stage needs to stack pipelines.
OUTCOME = (PREDICTIONS, SEARCH, VALIDATION, LEAKING)

# By rule, the outputs of one job that later jobs read.
WRITTEN_TOGETHER = {
    "gather_clips": (SOURCES, EXCLUDED, RECORDINGS, SOUNDS, TURNS, SPEECH),
    "label_clips": (CLIPS, TARGETS, RATINGS, LABELS),
    "split_speakers": SPLIT,
    "train_model": (PREDICTIONS, SEARCH, VALIDATION, LEAKING, HISTORY),
    "stack_sets": OUTCOME,
    "select_pipeline": OUTCOME,
    "check_confounds": (CONFOUNDS, GROUP_GAPS),
    "test_significance": (SCORES, COMPARISONS, INNER_SCORES, WEIGHTS),
}

# The tables that figures and the report ask for by name.
TABLES = {
    "sources": SOURCES,
    "excluded": EXCLUDED,
    "recordings": RECORDINGS,
    "turns": TURNS,
    "speech": SPEECH,
    "transcripts": TRANSCRIPTS,
    "clips": CLIPS,
    "targets": TARGETS,
    "labels": LABELS,
    "folds": FOLDS,
    "scores": SCORES,
    "inner_scores": INNER_SCORES,
    "weights": WEIGHTS,
    "comparisons": COMPARISONS,
    "confounds": CONFOUNDS,
    "beyond_words": BEYOND_WORDS,
    "group_gaps": GROUP_GAPS,
    "official": OFFICIAL,
    "reliability": RELIABILITY,
    "trait_matrix": TRAIT_MATRIX,
    "learning_curve": LEARNING_CURVE,
    "findings": FINDINGS,
    "published": PUBLISHED,
    "audit": AUDIT,
    "explanation": EXPLANATION,
    "example": EXAMPLE,
    "best": BEST,
    **{f"anomaly_{e}": ANOMALY.replace("{experiment}", e) for e in (*EXPERIMENTS, RANKING)},
}

# Everything that users read. What matches these and is no longer made is moved aside.
FINAL = (
    *(REPORT, PROVENANCE, BEST, WINS, BEST_FIGURE, SYNTHETIC, SOURCES, EXCLUDED, RECORDINGS),
    *(CLIPS, LABELS, FOLDS, FEATURE_TABLE, PREDICTIONS, SEARCH, SCORES, INNER_SCORES),
    *(COMPARISONS, CONFOUNDS, FINDINGS, PUBLISHED, AUDIT, EXPLANATION, TRANSFER, ANOMALY),
    *(TARGETS, GROUP_GAPS, OFFICIAL, RELIABILITY, TRAIT_MATRIX, LEARNING_CURVE),
    *(MANUSCRIPT, MODEL, MODEL_SCORES, FIGURE, TURNS, SPEECH, WEIGHTS, TRANSCRIPTS),
    BEYOND_WORDS,
)


def fill(pattern: str, **wildcards: object) -> str:
    """The pattern with these wildcards filled in, and any others left."""
    for name, value in wildcards.items():
        pattern = pattern.replace(f"{{{name}}}", str(value))
    return pattern


def each(pattern: str, **wildcards: Iterable[object]) -> list[str]:
    """The pattern for every value of one wildcard."""
    ((name, values),) = wildcards.items()
    return [fill(pattern, **{name: value}) for value in values]


def fits(pattern: str, traits: Iterable[str], pipelines: Iterable[PipelineName]) -> list[str]:
    """The pattern for every trait and pipeline."""
    by_trait = each(pattern, trait=traits)
    return [fill(path, **name._asdict()) for name in pipelines for path in by_trait]


def selected(pattern: str) -> str:
    """The pattern for the pipeline that the inner folds chose."""
    return fill(pattern, **SELECTED_PIPELINE._asdict())


def stacked(pattern: str) -> str:
    """The pattern for the stack of the feature sets."""
    return fill(pattern, **STACK_PIPELINE._asdict())


def log(rule: str, *wildcards: str) -> str:
    """A job's log, with any dataset first."""
    parts = [f"{{{name}}}" for name in wildcards]
    position = 1 if "dataset" in wildcards else 0
    return "/".join([LOGS, *parts[:position], rule, *parts[position:]]) + ".log"
