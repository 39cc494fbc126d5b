# What the rules in audio.smk look up.


def audio_source(name):
    if name == "decode":
        return "results/{dataset}/work/listing.json"
    return lambda w: batch(w, before=name, shard=w.shard)


def audio_step(name):
    return step(
        "audio:process",
        name=name,
        shard=lambda w: w.shard,
        settings=lambda w: plan(w).dataset.preprocess.steps()[name],
        rate=STUDY.sample_rate,
    )
