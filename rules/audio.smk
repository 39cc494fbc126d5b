# The audio chain: a rule for each step, and a job for each shard. No label is seen here.


include: "lookups/audio.smk"


rule start_cache:
    output:
        tag=CACHE,
    log:
        "results/logs/start_cache.log",
    localrule: True
    conda:
        ENV
    params:
        call=step("cache:start"),
        launch=launch,
    shell:
        RUN


for audio_name in STEPS:

    rule:
        name:
            audio_name
        input:
            tag=CACHE,
            source=audio_source(audio_name),
        output:
            batch=f"results/{{dataset}}/work/audio/{audio_name}/{{shard}}.json",
        log:
            f"results/logs/{{dataset}}/{audio_name}/{{shard}}.log",
        priority: 50
        group:
            "audio"
        conda:
            ENV
        threads: SHARD_THREADS
        resources:
            mem_mb=growing(PLANS, 2000),
            runtime=growing(PLANS, 30, 30, sharded=True),
        params:
            call=audio_step(audio_name),
            launch=launch_threaded,
        shell:
            RUN


rule gather_clips:
    input:
        listing="results/{dataset}/work/listing.json",
        batches=lambda w: [batch(w, shard=n) for n in range(plan(w).shards) if plan(w).has_audio],
        tables=lambda w: [
            f"results/{w.dataset}/work/imported/{name}.npz" for name in plan(w).tables
        ],
    output:
        sources="results/{dataset}/sources.csv",
        excluded="results/{dataset}/excluded.csv",
        properties="results/{dataset}/recordings.csv",
    log:
        "results/logs/{dataset}/gather_clips.log",
    priority: 100
    group:
        "labels"
    conda:
        ENV
    resources:
        mem_mb=growing(PLANS, 1000, 20),
        runtime=growing(PLANS, 10, 0.2),
    params:
        call=step("inventory:gather", max_excluded=lambda w: plan(w).dataset.max_excluded),
        launch=launch,
    shell:
        RUN
