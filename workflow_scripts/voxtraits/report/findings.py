"""The results in plain sentences. Only what survives Holm's correction is claimed."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from voxtraits.names import SELECTED

ALPHA = 0.05
# Below this, reliability is usually called poor.
POOR_AGREEMENT = 0.5


def listing(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def findings(
    names: Mapping[str, str],
    scores: pd.DataFrame,
    confounds: pd.DataFrame | None,
    labels: pd.DataFrame,
) -> Iterator[str]:
    uars = scores[(scores["model"] == SELECTED) & (scores["metric"] == "uar")].set_index("trait")
    found = list(uars.index[uars["p_adjusted"] < ALPHA])

    def with_uars(traits: Iterable[str]) -> str:
        text = "{} (UAR {estimate:.2f}, 95% interval {low:.2f} to {high:.2f})"
        return listing(text.format(names[trait], **uars.loc[trait]) for trait in traits)

    if found:
        yield f"The voice predicts {with_uars(found)} better than chance."
    if rest := [trait for trait in uars.index if trait not in found]:
        yield f"There is no evidence that the voice predicts {with_uars(rest)} better than chance."
    if constant := list(uars.index[uars["one_class"]]):
        yield f"For {listing(names[t] for t in constant)}, the model gives everyone one class."
    if confounds is not None:
        yield from _confounds(names, confounds, found)
    if "icc" in labels:
        for row in labels[labels["icc"] < POOR_AGREEMENT].itertuples():
            yield (
                f"The raters barely agree on {names[row.trait]} ({row.icc_form} = {row.icc:.2f}), "
                f"so no model can be expected to get far past a UAR of {row.ceiling:.2f} there."
            )


def _confounds(names: Mapping[str, str], table: pd.DataFrame, found: list[str]) -> Iterator[str]:
    def significant(check: str) -> list[str]:
        rows = table[(table["check"] == check) & (table["p_adjusted"] < ALPHA)]
        return list(rows.loc[(rows["estimate"] > 0) | (check != "gain"), "trait"])

    def named(traits: Iterable[str]) -> str:
        return listing(names[trait] for trait in traits)

    if "gain" in set(table["check"]):
        groups = table.loc[table["check"] == "within", "group"]
        covariates = listing(dict.fromkeys(group.partition(":")[0] for group in groups))
        if adds := [trait for trait in found if trait in significant("gain")]:
            yield f"For {named(adds)}, the voice beats the covariates ({covariates})."
        explained = [trait for trait in significant("covariates") if trait not in adds]
        if explained:
            yield (
                f"The covariates alone ({covariates}) predict {named(explained)}, and the voice is "
                "not shown to add to them, so a result there may be a confound."
            )
        if unclear := [trait for trait in found if trait not in adds + explained]:
            yield f"For {named(unclear)}, the voice is not shown to beat the covariates."
    if traits := significant("recording"):
        yield (
            f"Recording properties alone (duration, level, clipping, channels, sample rate) "
            f"predict {named(traits)} better than chance, so the conditions may play a part."
        )
    if traits := significant("sample_rate"):
        yield f"The original sample rate goes with {named(traits)}, which is a confound."
