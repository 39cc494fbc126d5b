# Figures, tables and the page.


include: "lookups/report.smk"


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
        call=step(
            "figures:plot",
            uses=lambda w: [FIGURES[w.name]],
            name=lambda w: w.name,
            title=lambda w: plan(w).title,
            names=lambda w: plan(w).dataset.trait_names,
            augmenting=augmenting,
        ),
        launch=launch,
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
        call=step(
            "figures:plot",
            uses=[FIGURES["best"]],
            name="best",
            title="All datasets",
            names={k: v for own in PLANS.values() for k, v in own.dataset.trait_names.items()},
        ),
        launch=launch,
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
        call=step(
            "export:export_tables",
            title=lambda w: plan(w).title,
            names=lambda w: plan(w).dataset.trait_names,
        ),
        launch=launch,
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
        call=step(
            "page:write",
            watch=TEMPLATES,
            study=STUDY,
            features={name: own.features for name, own in PLANS.items()},
        ),
        launch=launch,
    shell:
        RUN
