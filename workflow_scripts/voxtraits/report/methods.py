"""A methods paragraph, written from the config."""

from collections.abc import Iterator, Mapping

from voxtraits.config.dataset import Dataset
from voxtraits.config.study import Study
from voxtraits.report.findings import listing

FEATURES = {
    "egemaps": "the 88 eGeMAPS functionals (openSMILE; Eyben et al. 2016)",
    "compare": "the 6,373 ComParE functionals (openSMILE)",
    "is12": "the Interspeech 2012 functionals (openSMILE)",
    "prosody": "24 prosodic features from Praat (Mohammadi and Vinciarelli 2012)",
    "trillsson": "TRILLsson embeddings",
}


def methods(
    study: Study, dataset: Dataset, features: list[str], recipes: Mapping[str, Mapping[str, object]]
) -> str:
    """`recipes` has the options of each extractor that was used."""
    parts = list(dict.fromkeys(p for name in features for p in name.partition("@")[0].split("+")))
    sentences = list(_audio(study, dataset)) if set(parts) - set(dataset.feature_tables) else []
    sentences.append(
        f"Features were {listing(_describe(part, dataset, recipes) for part in parts)}."
    )
    if any("+" in name for name in features):
        sentences.append("Fused sets were scaled to equal shares of the distance between clips.")
    if any("@" in name for name in features):
        sentences.append(
            f"Augmented sets added {study.augment.copies} spectrogram-augmented copies of each "
            "training clip (Zaferani et al. 2021)."
        )
    return " ".join([*sentences, *(_evaluation(study) if dataset.traits else [])])


def _audio(study: Study, dataset: Dataset) -> Iterator[str]:
    settings = dataset.preprocess
    low, high = settings.concatenate or (0, 0)
    steps = {
        "decode": f"converted to mono at {study.sample_rate / 1000:g} kHz",
        "screen": f"excluded if their RMS was above {settings.max_rms} of full scale",
        "denoise": "denoised by non-stationary spectral gating",
        "normalize": "peak-normalised",
        "trim": f"trimmed of ends below {settings.trim_db:g} dB "
        f"for over {settings.trim_seconds:g} s",
        "concatenate": f"joined within conversations into clips of {low:g} to {high:g} s",
    }
    yield f"Recordings were {listing(steps[step] for step in settings.steps())}."


def _describe(part: str, dataset: Dataset, recipes: Mapping[str, Mapping[str, object]]) -> str:
    if part in dataset.feature_tables:
        return f"the imported table {part}"
    if part in FEATURES:
        return FEATURES[part]
    options = recipes[part]
    layers = f"the first {options['layers']} layers" if options["layers"] else "every layer"
    units = "feed-forward units" if options["pool"] == "feed_forward" else "hidden states"
    revision = str(options["revision"])[:7]
    return f"time-averaged {units} of {layers} of {options['model']} (revision {revision})"


def _evaluation(study: Study) -> Iterator[str]:
    settings = study.evaluation
    outer = f"{settings.folds}-fold cross-validation"
    if settings.protocol == "holdout":
        outer = f"a test set of {settings.test_share:.0%} of the speakers"
    repeats = f", repeated {settings.repeats} times" if settings.repeats > 1 else ""
    yield (
        f"The models ({', '.join(study.models)}) were evaluated by {outer}{repeats}, "
        f"with no speaker on both sides and traits and gender stratified (seed {settings.seed})."
    )
    reduced = f", {settings.reduce.method.upper()}" if settings.reduce else ""
    used = f"{settings.inner_splits} of " if settings.inner_splits else ""
    yield (
        f"Imputation, scaling{reduced} and probabilities were fitted on training speakers only. "
        "Hyper-parameters were chosen by the mean unweighted average recall (UAR) less half its "
        f"SD over {used}up to {settings.inner_folds} inner speaker folds, and the selected "
        "pipeline's feature set and model by the mean AUC over the same folds."
    )
    doubled = settings.protocol == "nested" or settings.repeats > 1
    yield (
        f"Intervals (95%) and tests use the variance over {settings.resamples} resamples of the "
        f"speakers{', doubled for the dependence between folds' * doubled}. Tests against chance "
        "are one-sided, paired tests are two-sided, and p-values are adjusted by Holm's method."
    )
