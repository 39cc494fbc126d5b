# Fitting: one job for each dataset, feature set, trait and model.


include: "lookups/models.smk"


rule fit_model:
    input:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        folds="results/{dataset}/folds.csv",
        arrays=lambda w: arrays(w.dataset, [w.features], [w.trait]),
    output:
        predictions="results/{dataset}/predictions/{features}/{trait}/{model}.csv",
        search="results/{dataset}/search/{features}/{trait}/{model}.csv",
        validation="results/{dataset}/work/validation/{features}/{trait}/{model}.csv",
        history="results/{dataset}/work/history/{features}/{trait}/{model}.csv",
    log:
        "results/logs/{dataset}/fit_model/{features}/{trait}/{model}.log",
    group:
        lambda w: "networks" if w.model in NETWORKS else "fits"
    conda:
        ENV
    resources:
        mem_mb=memory(8),
        runtime=fit_minutes,
        gpu=lambda w: STUDY.gpus * (w.model in NETWORKS),
    params:
        call=step(
            "fitting:fit",
            trait=lambda w: w.trait,
            features=lambda w: w.features,
            methods=lambda w: STUDY.methods_of(w.features, w.trait),
            learner=lambda w: learner(w.model),
            uses=lambda w: [MODELS[w.model]],
        ),
        launch=launch,
    shell:
        RUN


rule select_pipeline:
    input:
        searches=lambda w: fits("search", w, traits=[w.trait]),
        tested=lambda w: fits("predictions", w, traits=[w.trait]),
        validated=lambda w: fits("work/validation", w, traits=[w.trait]),
    output:
        predictions="results/{dataset}/predictions/selected/{trait}/selected.csv",
        search="results/{dataset}/search/selected/{trait}/selected.csv",
        validation="results/{dataset}/work/validation/selected/{trait}/selected.csv",
    log:
        "results/logs/{dataset}/select_pipeline/{trait}.log",
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 1000, 20),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("selection:select", trait=lambda w: w.trait),
        launch=launch,
    shell:
        RUN


rule audit_model:
    input:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        arrays=lambda w: arrays(w.dataset, [w.features], [w.trait]),
        predictions="results/{dataset}/predictions/{features}/{trait}/{model}.csv",
    output:
        table="results/{dataset}/work/audit/{features}/{trait}/{model}.csv",
    log:
        "results/logs/{dataset}/audit_model/{features}/{trait}/{model}.log",
    conda:
        ENV
    resources:
        mem_mb=memory(8),
        runtime=fit_minutes,
        gpu=lambda w: STUDY.gpus * (w.model in NETWORKS),
    params:
        call=step(
            "audit:audit",
            splitting=SPLITTING,
            trait=lambda w: w.trait,
            features=lambda w: w.features,
            methods=lambda w: STUDY.methods_of(w.features, w.trait),
            learner=lambda w: learner(w.model),
            uses=lambda w: [MODELS[w.model]],
        ),
        launch=launch,
    shell:
        RUN


rule save_model:
    input:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        summary="results/{dataset}/labels.csv",
        arrays=lambda w: arrays(w.dataset, plan(w).audio_features, plan(w).traits),
        searches=lambda w: fits("search", w, plan(w).audio_features),
        predictions=lambda w: fits("predictions", w, plan(w).audio_features),
        recipes=audio_recipes,
        confounds=["results/{dataset}/confounds.csv"] * EVALUATION.confounds,
    output:
        folder=directory("results/{dataset}/model"),
        fitted="results/{dataset}/model_scores.csv",
    log:
        "results/logs/{dataset}/save_model.log",
    priority: 10
    conda:
        ENV
    resources:
        mem_mb=memory(15),
        runtime=fit_minutes,
    params:
        call=step(
            "final:save_model",
            uses=[MODELS[model] for model in STUDY.models],
            watch=TEMPLATES,
            refit=lambda w: refit(plan(w).audio_features, plan(w).traits),
            dataset=lambda w: plan(w).name,
            labelling=lambda w: plan(w).dataset.labelling,
            names=lambda w: plan(w).dataset.trait_names,
            rate=STUDY.sample_rate,
            preprocess=lambda w: plan(w).dataset.preprocess,
        ),
        launch=launch,
    shell:
        RUN


rule transfer_model:
    input:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        sources="results/{dataset}/sources.csv",
        arrays=lambda w: arrays(w.dataset, *shared(w)),
        searches=lambda w: fits("search", w, *shared(w)),
        test_clips="results/{other}/clips.csv",
        test_targets="results/{other}/work/targets.csv",
        test_sources="results/{other}/sources.csv",
        test_arrays=lambda w: arrays(w.other, shared(w)[0]),
    output:
        table="results/{dataset}/transfer/{other}.csv",
    log:
        "results/logs/{dataset}/transfer_model/{other}.log",
    conda:
        ENV
    resources:
        mem_mb=memory(15),
        runtime=fit_minutes,
    params:
        call=step(
            "final:transfer",
            uses=[MODELS[model] for model in STUDY.models],
            refit=lambda w: refit(*shared(w)),
            pair=lambda w: [w.dataset, w.other],
        ),
        launch=launch,
    shell:
        RUN
