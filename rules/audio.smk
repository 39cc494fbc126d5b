# The audio chain: a rule for each step, and a job for each shard. No label is seen here.


rule decode_audio:
    input:
        settings=RUN.record(settings.process_audio, "step"),
        listing=layout.LISTING,
    output:
        batch=layout.BATCH,
    log:
        layout.log("decode_audio", "dataset", "step", "shard"),
    wildcard_constraints:
        step="decode",
    priority: 50
    group:
        "audio"
    conda:
        ENV
    threads: NEEDS.shard_threads
    resources:
        mem_mb=NEEDS.grow(2000),
        runtime=NEEDS.grow(30, 30),
    shell:
        "voxtraits stage audio.decode --settings {input.settings} --dataset {wildcards.dataset} "
        "--step {wildcards.step} --shard {wildcards.shard} --threads {threads} &> {log}"


rule filter_rms:
    input:
        settings=RUN.record(settings.process_audio, "step"),
        listing=layout.LISTING,
        batch=lambda w: FILES[w.dataset].batch(w.shard, before=w.step),
    output:
        batch=layout.BATCH,
    log:
        layout.log("filter_rms", "dataset", "step", "shard"),
    wildcard_constraints:
        step="screen",
    priority: 50
    group:
        "audio"
    conda:
        ENV
    threads: NEEDS.shard_threads
    resources:
        mem_mb=NEEDS.grow(2000),
        runtime=NEEDS.grow(30, 30),
    shell:
        "voxtraits stage audio.clean --settings {input.settings} --dataset {wildcards.dataset} "
        "--step {wildcards.step} --shard {wildcards.shard} --threads {threads} &> {log}"


# Like all downloads, on the submitting machine.
rule fetch_detector:
    input:
        settings=RUN.record(settings.fetch_detector),
    output:
        pin=layout.DETECTOR,
    log:
        layout.log("fetch_detector"),
    priority: 60
    localrule: True
    conda:
        ENV
    shell:
        "voxtraits stage detector.fetch --settings {input.settings} &> {log}"


use rule filter_rms as select_speech with:
    input:
        settings=RUN.record(settings.process_audio, "step"),
        listing=layout.LISTING,
        batch=lambda w: FILES[w.dataset].batch(w.shard, before=w.step),
        detector=lambda w: FILES[w.dataset].detector(),
    log:
        layout.log("select_speech", "dataset", "step", "shard"),
    wildcard_constraints:
        step="select",


use rule filter_rms as limit_bandwidth with:
    log:
        layout.log("limit_bandwidth", "dataset", "step", "shard"),
    wildcard_constraints:
        step="narrow",


use rule filter_rms as denoise_noisereduce with:
    log:
        layout.log("denoise_noisereduce", "dataset", "step", "shard"),
    wildcard_constraints:
        step="denoise",


use rule filter_rms as normalize_peak with:
    log:
        layout.log("normalize_peak", "dataset", "step", "shard"),
    wildcard_constraints:
        step="normalize",


use rule filter_rms as trim_silence with:
    log:
        layout.log("trim_silence", "dataset", "step", "shard"),
    wildcard_constraints:
        step="trim",


use rule filter_rms as equalize_level with:
    log:
        layout.log("equalize_level", "dataset", "step", "shard"),
    wildcard_constraints:
        step="level",


use rule filter_rms as concatenate_utterances with:
    log:
        layout.log("concatenate_utterances", "dataset", "step", "shard"),
    wildcard_constraints:
        step="concatenate",
