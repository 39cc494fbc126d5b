# What the rules in report.smk look up.

# The tables of a dataset that each figure is drawn from.
FIGURE_TABLES = {
    "labels": ["clips", "work/targets", "labels"],
    "balance": ["clips", "folds"],
    "recordings": ["recordings"],
    "uar": ["scores", "inner_scores", "labels"],
    "confounds": ["scores", "confounds"],
    "published": ["scores", "published"],
    "audit": ["audit"],
    "explanation": ["explanation"],
    "augmentation_uar": ["scores"],
}


def figure_inputs(w):
    folder = f"results/{w.dataset}"
    if w.name in ("roc", "confusion", "calibration"):
        return {"predictions": selected("predictions", w)}
    if w.name in ("training", "depth"):
        return {
            "history": fits("work/history", w, models=[m for m in STUDY.models if m in NETWORKS])
        }
    if w.name in ("augmentation_examples", "augmentation_signals"):
        return {"tag": CACHE, "sources": f"{folder}/sources.csv"}
    tables = FIGURE_TABLES.get(w.name, [w.name.replace("anomaly_", "anomaly/")])
    return {Path(table).name: f"{folder}/{table}.csv" for table in tables}


def augmenting(w):
    if w.name in ("augmentation_examples", "augmentation_signals"):
        return [STUDY.sample_rate, AUGMENT_SIZES, EVALUATION.seed]


def report_inputs(name):
    own, anomaly = PLANS[name], PLANS[name].dataset.anomaly
    tables = ["clips", "excluded", "recordings", "labels"]
    tables += ["scores", "comparisons", "inner_scores"] * bool(own.traits)
    tables += [table for table in ("confounds", "published", "audit") if table in own.figures]
    tables += ["anomaly/ranking"] * bool(anomaly) + ["anomaly/scores"] * bool(
        anomaly and anomaly.column
    )
    tables += [
        f"transfer/{slug(test)}" for train, test in EVALUATION.transfer if slug(train) == name
    ]
    figures = [f"figures/{figure}.png" for figure in own.figures]
    return [f"results/{name}/{file}" for file in [*(f"{table}.csv" for table in tables), *figures]]


def extractors_used():
    parts = {
        p: 0 for own in PLANS.values() for p in own.parts if p not in own.dataset.feature_tables
    }
    return expand("results/work/extractors/{name}.json", name=parts)
