"""The conclusions, each with its evidence and a plain sentence.

A claim holds exactly when its adjusted p-value is below 5%. Each is one row of another table, so
the two cannot disagree. The report and the model card say nothing else.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from voxtraits.evaluation.inference import ALPHA, POWER, detectable
from voxtraits.evaluation.scoring import comparison_families
from voxtraits.names import SELECTED, listing
from voxtraits.report.sources import Sources
from voxtraits.report.wording import mention, number

EVIDENCE = ["estimate", "low", "high", "p_value", "p_adjusted"]
COLUMNS = ["trait", "claim", "subject", *EVIDENCE, "holds", "sentence"]
# Below this, reliability is usually called poor.
POOR_AGREEMENT = 0.5
RECORDING_CHECKS = {
    "recording": "recording properties (duration, level, clipping, channels, bandwidth)",
    "sample_rate": "the original sample rate",
}

Finding = dict[str, Any]


@dataclass
class Test:
    """A row of a table, the trait as the user typed it, and the size of the row's Holm family."""

    row: Mapping[str, Any]
    name: str
    family: int

    @property
    def holds(self) -> bool:
        return bool(self.row["p_adjusted"] < ALPHA)

    @property
    def figures(self) -> str:
        row = self.row
        if pd.isna(row["estimate"]):
            return f"its {mention(row['metric'])} cannot be computed"
        ends = "" if pd.isna(row["low"]) else f", 95% interval {self.ends}"
        return f"{mention(row['metric'])} {number(row['estimate'])}{ends}"

    @property
    def ends(self) -> str:
        return f"{number(self.row['low'])} to {number(self.row['high'])}"

    def verdict(self, statement: str) -> str:
        """On a one-sided test, which need not agree with the two-sided interval."""
        if pd.isna(self.row["estimate"]):
            return f"Whether {statement} cannot be tested, since {self.figures}."
        clears_chance = self.row["low"] > self.row["chance"]
        if self.holds:
            text = f"{statement[0].upper()}{statement[1:]} ({self.figures})."
            unsure = "The study is too small to say by how much, or the model misses most of it."
            return text if clears_chance else f"{text} {unsure}"
        if clears_chance or self.row["p_value"] < ALPHA:
            several = f", as one of {self.family} such tests" if self.family > 1 else ""
            text = (
                f"The evidence that {statement} is too weak to claim it{several} ({self.figures})."
            )
        else:
            text = f"There is no evidence that {statement} ({self.figures})."
        return text

    def reach(self, *, of_difference: bool = False) -> str:
        """Where it does not hold, the smallest effect that would probably have been found."""
        row, metric = self.row, mention(self.row["metric"])
        if self.holds or pd.isna(row["low"]):
            return ""
        if of_difference:
            size = detectable(row["low"], row["high"], self.family, kind="mean", sides=2)
            what = f"a difference in {metric} of about {number(size)}"
        else:
            kind: Any = "share" if row["metric"] == "uar" else "correlation"
            size = row["chance"] + detectable(row["low"], row["high"], self.family, kind=kind)
            if size >= 0.9995:
                return " The study was too small to find an effect of any size."
            what = f"a {metric} of about {number(size)}"
        return (
            f" The smallest effect that the study could have found ({POWER:.0%} power) is {what}."
        )

    def finding(self, claim: str, sentence: str, subject: str | None = None) -> Finding:
        named = {"trait": self.row["trait"], "claim": claim, "subject": subject}
        evidence = {key: self.row[key] for key in EVIDENCE}
        sentence += self.reach(of_difference=claim in ("group_gap", "comparison"))
        return named | evidence | {"holds": self.holds, "sentence": sentence}


def findings_table(
    names: Mapping[str, str],
    sources: Sources,
    tables: Mapping[str, pd.DataFrame],
    transfers: Sequence[pd.DataFrame] = (),
) -> pd.DataFrame:
    """`names` has the traits as the user typed them. `tables` needs ``scores`` and ``labels``, and
    may have ``official``, ``confounds``, ``beyond_words``, ``group_gaps`` and ``comparisons``.
    """

    def tests(table: pd.DataFrame, family: Any = None) -> Iterator[Test]:
        groups = table.groupby([0] * len(table) if family is None else family)["p_value"]
        for row, size in zip(table.to_dict("records"), groups.transform("count"), strict=True):
            yield Test(row, names[row["trait"]], size)

    scores = tables["scores"]
    headlines = scores[(scores["model"] == SELECTED) & scores["headline"]]
    rows = [_predicts(test, sources, tables) for test in tests(headlines)]
    if (sides := tables.get("beyond_words")) is not None:
        rows += [_beyond_words(test, sources) for test in tests(sides[sides["check"] == "gain"])]
    if (checks := tables.get("confounds")) is not None:
        gains = tests(checks[checks["check"] == "gain"])
        rows += [_beyond_covariates(test, sources, checks, headlines) for test in gains]
        rows += map(_recording, tests(checks[checks["check"].isin(RECORDING_CHECKS)], "check"))
    if (gaps := tables.get("group_gaps")) is not None:
        rows += map(_group_gap, tests(gaps, gaps["metric"] == "bias"))
    if (pairs := tables.get("comparisons")) is not None:
        rows += map(_comparison, tests(pairs, comparison_families(pairs)))
    for table in transfers:
        rows += map(_transfer, tests(table[table["headline"]]))
    order = list(names)
    rows.sort(key=lambda row: order.index(row["trait"]))
    return pd.DataFrame(rows, columns=COLUMNS)


def summary(findings: pd.DataFrame) -> list[str]:
    """A paragraph for each trait: its main claims, and any confound or gap that was found."""
    main = findings["claim"].isin(["predicts", "beyond_words", "beyond_covariates", "transfer"])
    worrying = findings["claim"].isin(["recording_confound", "group_gap"]) & findings["holds"]
    sentences = findings[main | worrying].groupby("trait", sort=False)["sentence"]
    return sentences.agg(" ".join).tolist()


def _predicts(test: Test, sources: Sources, tables: Mapping[str, pd.DataFrame]) -> Finding:
    def own(name: str) -> list[dict[str, Any]]:
        rows = tables[name].to_dict("records") if name in tables else []
        return [row for row in rows if row["trait"] == test.row["trait"]]

    sentence = test.verdict(f"{sources.do('predict')} {test.name} better than chance")
    if test.row["one_class"] and test.row["metric"] == "uar":
        sentence += " The model gives everyone one class."
    for row in own("official"):
        if row["metric"] == test.row["metric"]:
            sentence += (
                f" That is for the {test.row['n_speakers']} test speakers who never train. The "
                f"official figure, {number(row['estimate'])}, leaks: {row['seen_speakers']} of its "
                "speakers also train."
            )
    for row in own("labels"):
        if row.get("icc", 1) < POOR_AGREEMENT:
            limit = row["ceiling"] if test.row["metric"] == "uar" else max(row["icc"], 0) ** 0.5
            sentence += (
                f" The raters barely agree ({row['icc_form']} = {number(row['icc'])}), so no model "
                f"can be expected to get far past {number(limit)}."
            )
    return test.finding("predicts", sentence)


def _beyond_words(test: Test, sources: Sources) -> Finding:
    statement = f"the sound improves on the words' prediction of {test.name}"
    sentence = test.verdict(statement)
    if hearing := sources.hearing_words:
        sentence += (
            " The sound's features include those of an encoder that hears words "
            f"({listing(hearing)}), so a gain may still lie in what is said."
        )
    return test.finding("beyond_words", sentence)


def _beyond_covariates(
    test: Test, sources: Sources, checks: pd.DataFrame, headlines: pd.DataFrame
) -> Finding:
    row = test.row
    alone = checks[(checks["trait"] == row["trait"]) & (checks["check"] == "covariates")]
    statement = f"{sources.do('add')} to the covariates ({row['group']}) for {test.name}"
    sentence = test.verdict(statement)
    if pd.isna(row["estimate"]):
        sentence = (
            f"Whether {statement} cannot be tested: they are missing too often, or leave nothing "
            "to explain."
        )
    elif row["n_speakers"] < (tested := headlines.set_index("trait")["n_speakers"][row["trait"]]):
        sentence += f" Only {row['n_speakers']:.0f} of {tested} speakers have all covariates."
    finding = test.finding("beyond_covariates", sentence)
    if not test.holds and (alone["p_adjusted"] < ALPHA).any():
        finding["sentence"] += " The covariates alone predict it, so a result may be a confound."
    return finding


def _recording(test: Test) -> Finding:
    statement = f"{test.name} can be told from {RECORDING_CHECKS[test.row['check']]} alone"
    if test.holds:
        sentence = f"The conditions may play a part: {statement} ({test.figures})."
    else:
        sentence = test.verdict(statement)
    return test.finding("recording_confound", sentence, test.row["check"])


def _group_gap(test: Test) -> Finding:
    row = test.row
    group = f"{row['covariate']}: {row['group']}"
    values = f"{number(row['of_group'])} for {row['group']} and {number(row['of_others'])} for"
    what = "bias (predicted less measured)" if row["metric"] == "bias" else mention(row["metric"])
    verb = "differs" if test.holds else "is not shown to differ"
    sentence = (
        f"For {test.name}, the {what} {verb} by {row['covariate']}: {values} {row['others']}."
    )
    return test.finding("group_gap", sentence, f"{group}, {row['metric']}")


def _comparison(test: Test) -> Finding:
    row = test.row
    better, worse = (row["a"], row["b"]) if row["estimate"] > 0 else (row["b"], row["a"])
    if test.holds:
        gap = f"{number(abs(row['estimate']))} in {mention(row['metric'])}"
        verdict = f"{better} beats {worse} by {gap}."
    else:
        verdict = f"{row['a']} and {row['b']} are not shown to differ."
    sentence = f"For {test.name} with {row['within']}, {verdict}"
    return test.finding("comparison", sentence, f"{row['a']} - {row['b']}, {row['within']}")


def _transfer(test: Test) -> Finding:
    row = test.row
    statement = f"a model trained on {row['train']} predicts {test.name} in {row['test']}"
    return test.finding("transfer", test.verdict(statement), row["test"])
