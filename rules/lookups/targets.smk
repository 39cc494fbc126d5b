# What the rules in targets.smk look up.


def dataset_targets(name):
    own, evaluated = PLANS[name], bool(PLANS[name].traits)
    tables = [
        f"{features.partition('@')[0]}@{method}" if method else features
        for features in own.features
        for trait in own.traits or [""]
        for method in STUDY.methods_of(features, trait) or [""]
    ]
    yield from expand(f"results/{name}/features/{{table}}.parquet", table=dict.fromkeys(tables))
    yield from (f"results/{name}/figures/{figure}.png" for figure in own.figures)
    if evaluated:
        yield f"results/{name}/tables/scores.tex"
    if evaluated and own.has_audio and own.audio_features:
        yield f"results/{name}/model"
