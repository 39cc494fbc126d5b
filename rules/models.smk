# Training: one job for each dataset, feature set, trait and model.


rule train_model:
    input:
        settings=RUN.record(settings.train_model, "features", "model"),
        labelled=layout.LABELLED,
        folds=layout.SPLIT,
        arrays=lambda w: FILES[w.dataset].arrays([w.features], [w.trait]),
    output:
        predictions=layout.PREDICTIONS,
        search=layout.SEARCH,
        validation=layout.VALIDATION,
        leaking=layout.LEAKING,
        history=layout.HISTORY,
    log:
        layout.log("train_model", "dataset", "features", "trait", "model"),
    group:
        lambda w: "networks" if NEEDS.is_network(w) else "fits"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(8),
        runtime=NEEDS.training_minutes(),
        gpu=NEEDS.gpus,
        local_gpu=NEEDS.local_gpu,
    shell:
        "voxtraits stage training.train --settings {input.settings} "
        "--dataset {wildcards.dataset} --features {wildcards.features} --trait {wildcards.trait} "
        "--model {wildcards.model} &> {log}"


rule stack_sets:
    input:
        settings=RUN.record(settings.stack_sets),
        labelled=layout.LABELLED,
        fits=lambda w: FILES[w.dataset].outcomes(PLANS[w.dataset].pipelines, [w.trait]),
    output:
        predictions=layout.stacked(layout.PREDICTIONS),
        search=layout.stacked(layout.SEARCH),
        validation=layout.stacked(layout.VALIDATION),
        leaking=layout.stacked(layout.LEAKING),
    log:
        layout.log("stack_sets", "dataset", "trait"),
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 50),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage stacking.stack --settings {input.settings} "
        "--dataset {wildcards.dataset} --trait {wildcards.trait} &> {log}"


rule select_pipeline:
    input:
        settings=RUN.record(settings.select_pipeline),
        predictions=lambda w: FILES[w.dataset].fits(layout.PREDICTIONS, traits=[w.trait]),
        search=lambda w: FILES[w.dataset].fits(layout.SEARCH, traits=[w.trait]),
        validation=lambda w: FILES[w.dataset].fits(layout.VALIDATION, traits=[w.trait]),
        leaking=lambda w: FILES[w.dataset].fits(layout.LEAKING, traits=[w.trait]),
    output:
        predictions=layout.selected(layout.PREDICTIONS),
        search=layout.selected(layout.SEARCH),
        validation=layout.selected(layout.VALIDATION),
        leaking=layout.selected(layout.LEAKING),
    log:
        layout.log("select_pipeline", "dataset", "trait"),
    group:
        "statistics"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage selection.select --settings {input.settings} "
        "--dataset {wildcards.dataset} --trait {wildcards.trait} &> {log}"


rule audit_model:
    input:
        settings=RUN.record(settings.audit_model, "features", "model"),
        labelled=layout.LABELLED,
        predictions=layout.PREDICTIONS,
        arrays=lambda w: FILES[w.dataset].arrays([w.features], [w.trait]),
    output:
        table=layout.AUDIT_PART,
    log:
        layout.log("audit_model", "dataset", "features", "trait", "model"),
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(8),
        runtime=NEEDS.training_minutes(),
        gpu=NEEDS.gpus,
        local_gpu=NEEDS.local_gpu,
    shell:
        "voxtraits stage audit.audit_model --settings {input.settings} "
        "--dataset {wildcards.dataset} --features {wildcards.features} --trait {wildcards.trait} "
        "--model {wildcards.model} &> {log}"


# It also replaces the model's folder. See targets.smk.
rule save_model:
    input:
        settings=RUN.record(settings.save_model),
        labelled=layout.LABELLED,
        recordings=[layout.RECORDINGS, layout.SOURCES],
        fits=lambda w: FILES[w.dataset].for_model(),
        findings=layout.FINDINGS,
    output:
        own_scores=layout.MODEL_SCORES,
    log:
        layout.log("save_model", "dataset"),
    priority: 10
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(15),
        runtime=NEEDS.training_minutes(),
        gpu=NEEDS.gpus,
        local_gpu=NEEDS.local_gpu,
    shell:
        "voxtraits stage deployment.save_model --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule transfer_model:
    input:
        settings=RUN.record(settings.transfer_model, "other"),
        labelled=layout.LABELLED,
        sounds=layout.SOUNDS,
        shared=lambda w: FILES[w.dataset].for_transfer(FILES[w.other]),
    output:
        table=layout.TRANSFER,
    log:
        layout.log("transfer_model", "dataset", "other"),
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(15),
        runtime=NEEDS.training_minutes(),
        gpu=NEEDS.gpus,
        local_gpu=NEEDS.local_gpu,
    shell:
        "voxtraits stage deployment.transfer --settings {input.settings} "
        "--dataset {wildcards.dataset} --other {wildcards.other} &> {log}"
