# Recordings, scores, labels and folds.


rule generate_demo:
    output:
        corpus=directory("results/{dataset}/synthetic"),
    log:
        "results/logs/{dataset}/generate_demo.log",
    localrule: True
    conda:
        ENV
    params:
        call=step("demo:generate", speakers=lambda w: plan(w).dataset.speakers),
        launch=launch,
    shell:
        RUN


rule list_recordings:
    input:
        after=demo_corpus,
    output:
        listing="results/{dataset}/work/listing.json",
    log:
        "results/logs/{dataset}/list_recordings.log",
    localrule: True
    conda:
        ENV
    params:
        call=step(
            "listing:list_recordings",
            uses=lambda w: [READERS[plan(w).dataset.reader]],
            watch=lambda w: plan(w).listing,
            dataset=dataset_settings("columns"),
            shards=lambda w: plan(w).shards,
        ),
        launch=launch,
    shell:
        RUN


rule read_scores:
    input:
        after=demo_corpus,
    output:
        annotations="results/{dataset}/work/annotations.json",
    log:
        "results/logs/{dataset}/read_scores.log",
    priority: 100
    localrule: True
    conda:
        ENV
    params:
        call=step(
            "scores:read",
            uses=lambda w: [READERS[plan(w).dataset.reader]],
            watch=lambda w: [plan(w).listing, file_state(score_files(plan(w).dataset))],
            dataset=dataset_settings(
                "columns",
                "scores",
                "traits",
                "questionnaire",
                "scale",
                "scales",
                "high",
                "covariates",
                "anomaly",
            ),
        ),
        launch=launch,
    shell:
        RUN


rule label_clips:
    input:
        annotations="results/{dataset}/work/annotations.json",
        sources="results/{dataset}/sources.csv",
    output:
        clips="results/{dataset}/clips.csv",
        targets="results/{dataset}/work/targets.csv",
        ratings="results/{dataset}/work/ratings.csv",
        summary="results/{dataset}/labels.csv",
    log:
        "results/logs/{dataset}/label_clips.log",
    priority: 100
    group:
        "labels"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 1000, 20),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step(
            "labels:label", dataset=dataset_settings("traits", "labels", "threshold", "raters")
        ),
        launch=launch,
    shell:
        RUN


rule split_speakers:
    input:
        clips="results/{dataset}/clips.csv",
    output:
        folds="results/{dataset}/folds.csv",
    log:
        "results/logs/{dataset}/split_speakers.log",
    priority: 100
    group:
        "labels"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 1000, 20),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("folds:split", traits=lambda w: plan(w).traits, settings=SPLITTING),
        launch=launch,
    shell:
        RUN
