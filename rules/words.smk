# What is said: transcripts, their features, and what the sound adds to them.


rule fetch_recognizer:
    input:
        settings=RUN.record(settings.fetch_recognizer),
    output:
        pin=layout.RECOGNIZER,
    log:
        layout.log("fetch_recognizer"),
    priority: 60
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage recognition.fetch --settings {input.settings} &> {log}"


rule recognize_speech:
    input:
        settings=RUN.record(settings.recognize_speech),
        listing=layout.LISTING,
        batch=lambda w: FILES[w.dataset].selected_speech(w.shard),
        pin=layout.RECOGNIZER,
    output:
        texts=layout.RECOGNIZED,
    log:
        layout.log("recognize_speech", "dataset", "shard"),
    priority: 30
    conda:
        ENV
    threads: NEEDS.shard_threads
    resources:
        mem_mb=NEEDS.grow(4000),
        runtime=NEEDS.recognition_minutes(),
    shell:
        "voxtraits stage recognition.transcribe --settings {input.settings} "
        "--dataset {wildcards.dataset} --shard {wildcards.shard} --threads {threads} &> {log}"


rule gather_transcripts:
    input:
        settings=RUN.record(settings.gather_transcripts),
        listing=layout.LISTING,
        speech=lambda w: FILES[w.dataset].for_transcripts(),
    output:
        table=layout.TRANSCRIPTS,
    log:
        layout.log("gather_transcripts", "dataset"),
    priority: 30
    conda:
        ENV
    resources:
        mem_mb=NEEDS.grow(1000, 50),
        runtime=NEEDS.grow(10, 1),
    shell:
        "voxtraits stage transcripts.gather --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"


rule extract_words:
    input:
        settings=RUN.record(settings.extract_words, "part"),
        transcripts=layout.TRANSCRIPTS,
        sources=layout.SOURCES,
        pins=lambda w: FILES[w.dataset].pins([w.part]),
    output:
        shard=layout.SHARD,
    log:
        layout.log("extract_words", "dataset", "kind", "part", "shard"),
    wildcard_constraints:
        kind="words",
    priority: 20
    conda:
        ENV
    threads: NEEDS.all_threads
    resources:
        mem_mb=NEEDS.extraction_memory(),
        runtime=NEEDS.extraction_minutes(),
        gpu=NEEDS.gpus,
        local_gpu=NEEDS.local_gpu,
    shell:
        "voxtraits stage words.extract --settings {input.settings} "
        "--dataset {wildcards.dataset} --kind {wildcards.kind} --part {wildcards.part} "
        "--shard {wildcards.shard} --threads {threads} &> {log}"


rule test_beyond_words:
    input:
        settings=RUN.record(settings.test_beyond_words),
        labelled=layout.LABELLED,
        fits=lambda w: FILES[w.dataset].outcomes(PLANS[w.dataset].pipelines),
        arrays=lambda w: FILES[w.dataset].arrays(PLANS[w.dataset].sets),
    output:
        table=layout.BEYOND_WORDS,
    log:
        layout.log("test_beyond_words", "dataset"),
    conda:
        ENV
    resources:
        mem_mb=NEEDS.memory(8),
        runtime=NEEDS.training_minutes(),
    shell:
        "voxtraits stage beyond_words.test --settings {input.settings} "
        "--dataset {wildcards.dataset} &> {log}"
