# Features: extracted in shards or imported, then gathered for the clips.


# Downloads happen here, on the submitting machine, so that nodes need no network.
rule fetch_extractor:
    input:
        settings=RUN.record(settings.fetch_extractor, "part"),
    output:
        pins=layout.PINS,
    log:
        layout.log("fetch_extractor", "part"),
    priority: 60
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage fetching.fetch --settings {input.settings} --part {wildcards.part} "
        "&> {log}"


rule extract_features:
    input:
        settings=RUN.record(settings.extract_features, "part"),
        listing=layout.LISTING,
        batch=lambda w: FILES[w.dataset].batch(w.shard),
        pins=lambda w: FILES[w.dataset].pins([w.part]),
    output:
        shard=layout.SHARD,
    log:
        layout.log("extract_features", "dataset", "kind", "part", "shard"),
    wildcard_constraints:
        kind="features",
    priority: 20
    conda:
        lambda w: f"../envs/{PLANS[w.dataset].recipe(w.part).declared.environment}.yaml"
    threads: NEEDS.shard_threads
    resources:
        mem_mb=NEEDS.extraction_memory(),
        runtime=NEEDS.extraction_minutes(),
        gpu=NEEDS.gpus,
        local_gpu=NEEDS.local_gpu,
    shell:
        "voxtraits stage extraction.extract --settings {input.settings} "
        "--dataset {wildcards.dataset} --kind {wildcards.kind} --part {wildcards.part} "
        "--shard {wildcards.shard} --threads {threads} &> {log}"


use rule extract_features as extract_embeddings with:
    log:
        layout.log("extract_embeddings", "dataset", "kind", "part", "shard"),
    wildcard_constraints:
        kind="embeddings",


# A copy is made, measured and dropped, so its audio is never stored.
use rule extract_features as augment_clips with:
    log:
        layout.log("augment_clips", "dataset", "kind", "part", "shard"),
    wildcard_constraints:
        kind="copies",


rule augment_example:
    input:
        settings=RUN.record(settings.augment_example),
        listing=layout.LISTING,
        sources=layout.SOURCES,
        batches=lambda w: FILES[w.dataset].batches(),
    output:
        example=layout.EXAMPLE,
    log:
        layout.log("augment_example", "dataset"),
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage example.augment --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule import_features:
    input:
        settings=RUN.record(settings.import_features, "part"),
        listing=layout.LISTING,
    output:
        imported=layout.IMPORTED,
    log:
        layout.log("import_features", "dataset", "part"),
    conda:
        ENV
    resources:
        mem_mb=NEEDS.table_memory(),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage importing.import_table --settings {input.settings} "
        "--dataset {wildcards.dataset} --part {wildcards.part} &> {log}"


rule gather_features:
    input:
        settings=RUN.record(settings.gather_features, "part"),
        sources=layout.SOURCES,
        shards=lambda w: FILES[w.dataset].shards(w.part),
    output:
        array=layout.ARRAY,
    log:
        layout.log("gather_features", "dataset", "part"),
    priority: 10
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(3),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage features.gather --settings {input.settings} "
        "--dataset {wildcards.dataset} --part {wildcards.part} &> {log}"


rule export_features:
    input:
        settings=RUN.record(settings.export_features),
        arrays=lambda w: FILES[w.dataset].exported(w.features),
    output:
        table=layout.FEATURE_TABLE,
    log:
        layout.log("export_features", "dataset", "features"),
    group:
        "exports"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(4),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage features.export --settings {input.settings} "
        "--dataset {wildcards.dataset} --features {wildcards.features} &> {log}"
