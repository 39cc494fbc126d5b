# Features: extracted in shards or imported, then gathered in the order of the clips.


include: "lookups/features.smk"


# Downloads happen here, on the submitting machine, so that nodes need no network.
rule fetch_extractor:
    output:
        recipe="results/work/extractors/{name}.json",
    log:
        "results/logs/fetch_extractor/{name}.log",
    priority: 60
    localrule: True
    conda:
        ENV
    params:
        call=step(
            "extractors:resolve",
            watch=local_weights,
            kind=lambda w: extractor(w.name),
            options=extractor_options,
        ),
        launch=launch,
    shell:
        RUN


rule extract_features:
    input:
        tag=CACHE,
        recipe=lambda w: f"results/work/extractors/{set_name(w)}.json",
        batch=lambda w: batch(w, shard=w.shard),
    output:
        features="results/{dataset}/work/shards/{part}/{shard}.npz",
    log:
        "results/logs/{dataset}/extract_features/{part}/{shard}.log",
    priority: 20
    conda:
        branch(lambda w: set_name(w) == "trillsson", then="../envs/trillsson.yaml", otherwise=ENV)
    threads: SHARD_THREADS
    resources:
        mem_mb=growing(PLANS, 3000, lambda w: 12 * width(w) / 1000, sharded=True),
        runtime=growing(PLANS, 30, lambda w: 10 + width(w) / 200, sharded=True),
        gpu=lambda w: STUDY.gpus * (set_name(w) in STUDY.encoders),
    params:
        call=step(
            "extraction:extract_shard",
            uses=lambda w: [EXTRACTORS[extractor(set_name(w))], *[AUGMENT] * ("@" in w.part)],
            rate=STUDY.sample_rate,
            copies=copies,
            shards=lambda w: plan(w).shards,
        ),
        launch=launch_threaded,
    shell:
        RUN


rule import_features:
    input:
        listing="results/{dataset}/work/listing.json",
    output:
        features="results/{dataset}/work/imported/{name}.npz",
    log:
        "results/logs/{dataset}/import_features/{name}.log",
    conda:
        ENV
    resources:
        mem_mb=lambda w, attempt: (1000 + feature_table(w).stat().st_size // 50_000) * attempt,
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step(
            "importing:import_table",
            watch=lambda w: file_state([feature_table(w)]),
            table=feature_table,
            traits=lambda w: plan(w).traits,
            columns=lambda w: plan(w).dataset.columns,
        ),
        launch=launch,
    shell:
        RUN


rule gather_features:
    input:
        sources="results/{dataset}/sources.csv",
        shards=shards,
    output:
        features="results/{dataset}/work/features/{part}.npz",
    log:
        "results/logs/{dataset}/gather_features/{part}.log",
    priority: 10
    conda:
        ENV
    resources:
        mem_mb=memory(3),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("features:gather", imported=lambda w: w.part in plan(w).dataset.feature_tables),
        launch=launch,
    shell:
        RUN


rule export_features:
    input:
        parts=exported,
    output:
        table="results/{dataset}/features/{features}.parquet",
    log:
        "results/logs/{dataset}/export_features/{features}.log",
    group:
        "exports"
    conda:
        ENV
    resources:
        mem_mb=memory(4),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("features:export", augmented=lambda w: "@" in w.features),
        launch=launch,
    shell:
        RUN
