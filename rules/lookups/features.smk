# What the rules in features.smk look up.


def extractor(name):
    return "encoder" if name in STUDY.encoders else name


def extractor_options(w):
    if w.name == "trillsson":
        return {"model": STUDY.trillsson}
    return STUDY.encoders[w.name].model_dump() if w.name in STUDY.encoders else {}


def local_weights(w):
    folder = Path(extractor_options(w).get("model", ""))
    return file_state(sorted(folder.rglob("*"))) if folder.is_absolute() else []


def set_name(w):
    return w.part.partition("@")[0]


def copies(w):
    method = w.part.partition("@")[2]
    return {"method": method, "sizes": AUGMENT_SIZES, "seed": EVALUATION.seed} if method else None


def feature_table(w):
    return plan(w).dataset.feature_tables[w.name]


def shards(w):
    if w.part in plan(w).dataset.feature_tables:
        return [f"results/{w.dataset}/work/imported/{w.part}.npz"]
    return [f"results/{w.dataset}/work/shards/{w.part}/{n}.npz" for n in range(plan(w).shards)]


def exported(w):
    parts, method = FeatureName.parse(w.features)
    return (
        arrays(w.dataset, parts)
        if not method
        else [f"results/{w.dataset}/work/features/{part}@{method}.npz" for part in parts]
    )
