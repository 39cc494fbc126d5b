# Recordings, scores, labels and folds.


rule generate_demo:
    input:
        settings=RUN.record(settings.generate_demo),
    output:
        corpus=directory(layout.SYNTHETIC),
    log:
        layout.log("generate_demo", "dataset"),
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage demo.generate --settings {input.settings} --dataset {wildcards.dataset} "
        "&> {log}"


rule list_recordings:
    input:
        settings=RUN.record(settings.list_recordings),
        corpus=lambda w: FILES[w.dataset].generated(),
    output:
        listing=layout.LISTING,
    log:
        layout.log("list_recordings", "dataset"),
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage corpus.list_shards --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


# Early, so that a mistake in the scores stops the run before the audio work.
rule read_scores:
    input:
        settings=RUN.record(settings.read_scores),
        listing=layout.LISTING,
    output:
        annotations=layout.ANNOTATIONS,
    log:
        layout.log("read_scores", "dataset"),
    priority: 100
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage corpus.read_scores --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule gather_clips:
    input:
        settings=RUN.record(settings.gather_clips),
        listing=layout.LISTING,
        batches=lambda w: FILES[w.dataset].batches(),
        tables=lambda w: FILES[w.dataset].imported(),
    output:
        sources=layout.SOURCES,
        excluded=layout.EXCLUDED,
        recordings=layout.RECORDINGS,
        turns=layout.TURNS,
        speech=layout.SPEECH,
        sounds=layout.SOUNDS,
    log:
        layout.log("gather_clips", "dataset"),
    priority: 100
    group:
        "labels"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage clips.gather --settings {input.settings} --dataset {wildcards.dataset} "
        "&> {log}"


rule label_clips:
    input:
        settings=RUN.record(settings.label_clips),
        annotations=layout.ANNOTATIONS,
        sources=layout.SOURCES,
        tables=lambda w: FILES[w.dataset].imported(),
    output:
        clips=layout.CLIPS,
        targets=layout.TARGETS,
        ratings=layout.RATINGS,
        labels=layout.LABELS,
    log:
        layout.log("label_clips", "dataset"),
    priority: 100
    group:
        "labels"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage clips.label --settings {input.settings} --dataset {wildcards.dataset} "
        "&> {log}"


rule split_speakers:
    input:
        settings=RUN.record(settings.split_speakers),
        labelled=layout.LABELLED,
    output:
        folds=layout.FOLDS,
        seen=layout.SEEN_CLIPS,
    log:
        layout.log("split_speakers", "dataset"),
    priority: 100
    group:
        "labels"
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 20),
        runtime=NEEDS.grow(10, 0.2),
    shell:
        "voxtraits stage splits.split --settings {input.settings} --dataset {wildcards.dataset} "
        "&> {log}"
