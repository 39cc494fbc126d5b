# Atypical speaker profiles, after Fayet et al. 2017.


include: "lookups/anomaly.smk"


rule study_anomalies:
    input:
        clips="results/{dataset}/clips.csv",
        ratings="results/{dataset}/work/ratings.csv",
        arrays=anomaly_arrays,
    output:
        **{
            name: f"results/{{dataset}}/work/anomaly/{{features}}/{{protocol}}/{name}.csv"
            for name in EXPERIMENTS
        },
    log:
        "results/logs/{dataset}/study_anomalies/{features}/{protocol}.log",
    wildcard_constraints:
        protocol="speaker|published",
    priority: 10
    conda:
        ENV
    resources:
        mem_mb=memory(8),
        runtime=growing(PLANS, 30, 30),
    params:
        call=step(
            "anomaly:study",
            features=lambda w: w.features,
            protocol=lambda w: w.protocol,
            column=lambda w: plan(w).dataset.anomaly.column,
            normal=lambda w: plan(w).dataset.anomaly.normal,
            draws=lambda w: plan(w).dataset.anomaly.draws,
            seed=EVALUATION.seed,
        ),
        launch=launch,
    shell:
        RUN


rule rank_clips:
    input:
        sources="results/{dataset}/sources.csv",
        ratings="results/{dataset}/work/ratings.csv",
        arrays=anomaly_arrays,
    output:
        table="results/{dataset}/work/anomaly/{features}/ranking/ranking.csv",
    log:
        "results/logs/{dataset}/rank_clips/{features}.log",
    conda:
        ENV
    resources:
        mem_mb=memory(8),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("anomaly:rank", features=lambda w: w.features, seed=EVALUATION.seed),
        launch=launch,
    shell:
        RUN


rule gather_anomalies:
    input:
        parts=anomaly_parts,
    output:
        table="results/{dataset}/anomaly/{name}.csv",
    log:
        "results/logs/{dataset}/gather_anomalies/{name}.log",
    localrule: True
    conda:
        ENV
    params:
        call=step("tables:concatenate"),
        launch=launch,
    shell:
        RUN
