"""Figures, tables and the page."""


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
        return {"history": fits("work/history", w, models=[m for m in STUDY.models if m in NETWORKS])}
    if w.name in ("augmentation_examples", "augmentation_signals"):
        return {"tag": CACHE, "sources": f"{folder}/sources.csv"}
    tables = FIGURE_TABLES.get(w.name, [w.name.replace("anomaly_", "anomaly/")])
    return {table.split("/")[-1]: f"{folder}/{table}.csv" for table in tables}


def augmenting(w):
    if w.name in ("augmentation_examples", "augmentation_signals"):
        return [STUDY.sample_rate, AUGMENT_SIZES, EVALUATION.seed]


def report_inputs(name):
    own, anomaly = PLANS[name], PLANS[name].dataset.anomaly
    tables = ["clips", "excluded", "recordings", "labels"]
    tables += ["scores", "comparisons", "inner_scores"] * bool(own.traits)
    tables += [table for table in ("confounds", "published", "audit") if table in own.figures]
    tables += ["anomaly/ranking"] * bool(anomaly) + ["anomaly/scores"] * bool(anomaly and anomaly.column)
    tables += [f"transfer/{slug(test)}" for train, test in EVALUATION.transfer if slug(train) == name]
    figures = [f"figures/{figure}.png" for figure in own.figures]
    return [f"results/{name}/{file}" for file in [*(f"{table}.csv" for table in tables), *figures]]


def extractors_used():
    parts = {p: 0 for own in PLANS.values() for p in own.parts if p not in own.dataset.feature_tables}
    return expand("results/work/extractors/{name}.json", name=parts)


rule plot_figure:
    input:
        unpack(figure_inputs),
    output:
        png=report("results/{dataset}/figures/{name}.png", category="{dataset}"),
        svg="results/{dataset}/figures/{name}.svg",
        pdf="results/{dataset}/figures/{name}.pdf",
        csv="results/{dataset}/figures/{name}.csv",
    log:
        "results/logs/{dataset}/plot_figure/{name}.log",
    wildcard_constraints:
        name="|".join(name for name in FIGURES if name != "best"),
    group:
        "figures"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 1000, 20),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("figures:plot", uses=lambda w: [FIGURES[w.name]], name=lambda w: w.name, title=lambda w: plan(w).title, names=lambda w: plan(w).dataset.trait_names, augmenting=augmenting),
        files=files,
    shell:
        RUN


rule plot_best:
    input:
        best="results/best.csv",
    output:
        png=report("results/figures/best.png", category="Across datasets"),
        svg="results/figures/best.svg",
        pdf="results/figures/best.pdf",
        csv="results/figures/best.csv",
    log:
        "results/logs/plot_best.log",
    localrule: True
    conda:
        ENV
    params:
        call=step("figures:plot", uses=[FIGURES["best"]], name="best", title="All datasets", names={k: v for own in PLANS.values() for k, v in own.dataset.trait_names.items()}),
        files=files,
    shell:
        RUN


rule export_tables:
    input:
        scores="results/{dataset}/scores.csv",
    output:
        headline_tex="results/{dataset}/tables/headline.tex",
        headline_md="results/{dataset}/tables/headline.md",
        scores_tex="results/{dataset}/tables/scores.tex",
        scores_md="results/{dataset}/tables/scores.md",
    log:
        "results/logs/{dataset}/export_tables.log",
    group:
        "figures"
    conda:
        ENV
    params:
        call=step("export:export_tables", title=lambda w: plan(w).title, names=lambda w: plan(w).dataset.trait_names),
        files=files,
    shell:
        RUN


rule write_report:
    input:
        results=[file for name in PLANS for file in report_inputs(name)],
        overview=["results/wins.csv", "results/figures/best.png"] * bool(EVALUATED),
        recipes=extractors_used(),
    output:
        page="results/report.html",
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENV
    params:
        call=step("page:write", watch=TEMPLATES, study=STUDY, features={name: own.features for name, own in PLANS.items()}),
        files=files,
    shell:
        RUN
