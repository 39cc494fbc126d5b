"""The methods text on training, statistics and confounds."""

from collections.abc import Iterator, Mapping

import pandas as pd

from voxtraits.config.learning import Evaluation
from voxtraits.corpus.labelled import class_counts
from voxtraits.evaluation.covariates import Covariates
from voxtraits.evaluation.sign_flips import DRAWS, MAX_CLIPS, PENALTIES, SHARE
from voxtraits.evaluation.splits import TEST
from voxtraits.evaluation.stacking import GROUPS
from voxtraits.names import listing
from voxtraits.report.sources import Sources


def training(
    settings: Evaluation, models: list[str], tables: Mapping[str, pd.DataFrame]
) -> Iterator[str]:
    labels, folds = tables["labels"], tables["folds"]
    yield f"The models, with their candidates in brackets, were: {'; '.join(models)}."
    yield f"They were evaluated by {_outer(settings, folds)} (seed {settings.seed})."
    reduced = ""
    if settings.reduce:
        kept = listing(f"{share:.0%}" for share in settings.reduce.keep)
        reduced = f", {settings.reduce.method.upper()} (keeping {kept})"
    yield f"Imputation by the mean and standardising{reduced} saw training speakers only."
    inner = f"{folds['inner'].max() + 1} inner speaker folds"
    if folds["inner"].max() == 0:
        count = (folds["inner"] == 0).groupby([folds["repeat"], folds["fold"]]).sum().median()
        inner = f"{count:.0f} validation speakers, who joined the training for the final fit"
    yield f"All choices were made on {inner}."
    if (labels["headline"] != "uar").any():
        yield (
            "For scores, hyper-parameters and the selected pipeline's feature set and model were "
            "chosen by Pearson's r."
        )
    if (labels["headline"] == "uar").any():
        yield (
            "For classes, hyper-parameters were chosen by the mean unweighted average recall (UAR) "
            "less half its SD (Lampe 2023), and the selected pipeline by the mean AUC, or the "
            "mean UAR for more than two classes."
        )
    if "weights" in tables:
        yield (
            "A further candidate was a stack (Breiman 1996) of each feature set's best model, with "
            "weights from non-negative least squares on their held-out predictions in the inner "
            "folds. Each weight was multiplied by the positive part of 1 - 2 / (n r²), for that "
            "model's inner r and n speakers. The stack's inner score was cross-validated over "
            f"{GROUPS} groups of speakers."
        )
    counts = {len(classes) for classes in class_counts(labels).values()}
    if max(counts):
        weighted = ", weighted equally" if settings.class_weight else ""
        yield (
            f"Classifiers learned the classes{weighted}. A regressor's predictions were cut "
            "halfway between the classes' means on the validating speakers, who also gave the "
            "probabilities and the line from a classifier's output to any score."
        )
    if max(counts) > 2:
        yield (
            "Tertiles were cut from a predicted score by any model that can learn one."
            if "upper_threshold" in labels
            else "Each of more than two classes was learned against the rest."
        )


def statistics(
    settings: Evaluation, sources: Sources, tables: Mapping[str, pd.DataFrame]
) -> Iterator[str]:
    has_folds = tables["folds"].groupby(["repeat", "fold"]).ngroups > 1
    if (tables["labels"]["headline"] == "speaker_pearson").any():
        yield "Where scores were by speaker, r was computed on speakers' mean predictions."
    if settings.protocol == "leave_one_out":
        yield (
            "Correlations and AUC pooled all folds. Predictions and thresholds were taken from "
            "each model's mean output for its training clips mirrored at their mean."
        )
    elif has_folds:
        yield "Correlations and AUC were computed within folds, and other metrics over all folds."
    doubled = ", doubled for the dependence between folds" if has_folds else ""
    yield (
        f"Intervals (95%) and paired tests used the variance over {settings.resamples} resamples "
        f"of the speakers{doubled}."
    )
    if settings.tests_everyone:
        yield (
            f"Whether {sources.do('predict')} a trait was tested twice, with Bonferroni weights of "
            f"{SHARE:g} and {1 - SHARE:.1g}. The first test flipped the sign of each speaker's "
            f"residuals {DRAWS} times, refitted RBF kernel ridge on up to {MAX_CLIPS} clips, and "
            "took the largest standardised statistic over the feature sets and the penalties "
            f"{listing(map(str, PENALTIES))}. The second tested the selected pipeline's held-out "
            "predictions, which also had to be better than chance."
        )
    else:
        yield "Claims rested on the selected pipeline's predictions for the test speakers alone."
    if sources.has_both:
        yield (
            "For what the sound adds to the words, a pipeline was selected among those of each "
            "alone. The sound's held-out predictions had to correlate with the trait both by "
            "themselves and with the words' predictions removed by least squares."
        )
    yield (
        "Tests against chance were one-sided, and others two-sided. P-values were adjusted within "
        "each kind of claim (Holm 1979)."
    )


def confounds(covariates: Covariates, sources: Sources, has_audio: bool) -> Iterator[str]:
    if covariates.names:
        yield f"The covariates were {'; '.join(map(covariates.describe, covariates.names))}."
        yield (
            f"What {sources.do('add')} to them was tested as the prediction itself was, on the "
            "clips that had all covariates, after removing those by least squares: categories as "
            "indicators and curves as cubic splines, crossed as far as the speakers allowed. "
            "Groups were compared in error and in bias."
        )
    if has_audio:
        yield (
            "Kernel ridge on duration, level, clipping, channels, bandwidth and sample rate was a "
            "control."
        )


def _outer(settings: Evaluation, folds: pd.DataFrame) -> str:
    if settings.protocol == "leave_one_out":
        return "leaving out one speaker at a time"
    if settings.protocol == "given":
        count, tested = folds["fold"].nunique(), (folds["inner"] == TEST).sum()
        own = "split" if count == 1 else f"{count} folds"
        return (
            f"the corpus's own {own}, on the {tested} of {folds['speaker'].nunique()} speakers who "
            "were tested and did not also train"
        )
    outer = f"{settings.folds}-fold cross-validation"
    if settings.protocol == "holdout":
        outer = f"a test set of {settings.test_share:.0%} of the speakers"
    repeats = f", repeated {settings.repeats} times" if settings.repeats > 1 else ""
    return f"{outer}{repeats}, with no speaker on both sides and traits and gender stratified"
