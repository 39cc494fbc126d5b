# What the rules in anomaly.smk look up.

EXPERIMENTS = ["scores", "roc", "contamination", "histograms", "threshold", "selection"]


def anomaly_arrays(w):
    return [] if w.features in RATING_FEATURES else arrays(w.dataset, [w.features])


def anomaly_parts(w):
    protocols = ["ranking"] if w.name == "ranking" else plan(w).dataset.anomaly.protocols
    return expand(
        f"results/{w.dataset}/work/anomaly/{{features}}/{{protocol}}/{w.name}.csv",
        features=plan(w).anomaly_features,
        protocol=protocols,
    )
