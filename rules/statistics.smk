# Scores, comparisons and checks, all from the tables that every model writes.


rule score_predictions:
    input:
        clips="results/{dataset}/clips.csv",
        predictions=lambda w: selected("predictions", w) + fits("predictions", w),
        searches=lambda w: fits("search", w),
    output:
        scores="results/{dataset}/scores.csv",
        comparisons="results/{dataset}/comparisons.csv",
        inner="results/{dataset}/inner_scores.csv",
    log:
        "results/logs/{dataset}/score_predictions.log",
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 1000, 50),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("statistics:score", resamples=EVALUATION.resamples, seed=EVALUATION.seed),
        launch=launch,
    shell:
        RUN


rule compare_published:
    input:
        scores="results/{dataset}/scores.csv",
    output:
        published="results/{dataset}/published.csv",
    log:
        "results/logs/{dataset}/compare_published.log",
    group:
        "statistics"
    conda:
        ENV
    params:
        call=step("statistics:compare_published", figures=lambda w: plan(w).dataset.published),
        launch=launch,
    shell:
        RUN


rule check_confounds:
    input:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        sources="results/{dataset}/sources.csv",
        properties="results/{dataset}/recordings.csv",
        folds="results/{dataset}/folds.csv",
        predictions=lambda w: selected("predictions", w),
        validations=lambda w: selected("work/validation", w),
    output:
        confounds="results/{dataset}/confounds.csv",
    log:
        "results/logs/{dataset}/check_confounds.log",
    priority: 10
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 2000, 50),
        runtime=growing(PLANS, 20, 2),
    params:
        call=step(
            "confounds:check",
            uses=[MODELS["ridge"]],
            covariates=lambda w: plan(w).covariates,
            resamples=EVALUATION.resamples,
            seed=EVALUATION.seed,
        ),
        launch=launch,
    shell:
        RUN


rule explain_traits:
    input:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        folds="results/{dataset}/folds.csv",
        array=lambda w: arrays(w.dataset, [plan(w).named_features or "egemaps"])[0],
    output:
        table="results/{dataset}/explanation.csv",
    log:
        "results/logs/{dataset}/explain_traits.log",
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 2000, 50),
        runtime=growing(PLANS, 20, 2),
    params:
        call=step(
            "explanation:explain_traits", traits=lambda w: plan(w).traits, seed=EVALUATION.seed
        ),
        launch=launch,
    shell:
        RUN


rule gather_audit:
    input:
        parts=lambda w: fits("work/audit", w, models=EVALUATION.audit_models),
    output:
        table="results/{dataset}/audit.csv",
    log:
        "results/logs/{dataset}/gather_audit.log",
    localrule: True
    conda:
        ENV
    params:
        call=step("tables:concatenate"),
        launch=launch,
    shell:
        RUN


rule count_wins:
    input:
        scores=expand("results/{dataset}/scores.csv", dataset=EVALUATED),
        inner=expand("results/{dataset}/inner_scores.csv", dataset=EVALUATED),
    output:
        best="results/best.csv",
        wins="results/wins.csv",
    log:
        "results/logs/count_wins.log",
    localrule: True
    conda:
        ENV
    params:
        call=step(
            "overview:count_wins",
            datasets=[
                {"dataset": PLANS[name].title}
                | PLANS[name].dataset.model_dump(include={"labelling", "style"})
                for name in EVALUATED
            ],
        ),
        launch=launch,
    shell:
        RUN
