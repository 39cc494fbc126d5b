# Names and look-ups that several stages share.

EVALUATION = STUDY.evaluation
SPLITTING = EVALUATION.model_dump(include=set(Splitting.model_fields))
AUGMENT_SIZES = STUDY.augment.model_dump(exclude={"methods", "by_trait"})
CACHE = "results/cache/CACHEDIR.TAG"
ENV = "../envs/voxtraits.yaml"
EVALUATED = [name for name in PLANS if PLANS[name].traits]
SHARD_THREADS = shard_threads(PLANS, workflow.resource_settings.cores)
TEMPLATES = [file.read_text() for file in sorted(PACKAGE.glob("report/templates/*"))]


wildcard_constraints:
    dataset="|".join(PLANS),
    other="|".join(PLANS),
    trait=r"\w+",
    features=r"(?!selected\b)\w+(\+\w+)*(@\w+)?",
    part=r"\w+(@(time_warp|time_mask|frequency_mask))?",
    name=r"\w+",
    model="|".join(MODELS),
    shard=r"\d+",


def plan(w):
    return PLANS[w.dataset]


def dataset_settings(*keys):
    """What a reader needs to find the corpus, and the named settings. No others cause reruns."""

    def settings(w):
        dataset = plan(w).dataset
        found = dataset.model_dump(include={"reader", "path", "pattern", "recordings", *keys})
        if found.get("anomaly"):
            found["anomaly"] = {key: found["anomaly"][key] for key in ("column", "normal")}
        if dataset.reader == "demo":
            folder = f"results/{w.dataset}/synthetic"
            found["recordings"] = f"{folder}/recordings.csv"
            found |= {"scores": f"{folder}/scores.csv"} if "scores" in keys else {}
        return found

    return settings


def demo_corpus(w):
    return [f"results/{w.dataset}/synthetic"] if plan(w).dataset.reader == "demo" else []


def batch(w, before=None, shard="{shard}"):
    """A shard after the last audio step that is on, or the last before a given one."""
    earlier = list(STEPS)[: list(STEPS).index(before) if before else None]
    last = [name for name in earlier if name in plan(w).dataset.preprocess.steps()][-1]
    return f"results/{w.dataset}/work/audio/{last}/{shard}.json"


def arrays(dataset, feature_sets, traits=()):
    """The arrays of the feature sets' parts, and of the copies that the traits train on."""
    names = []
    for features in feature_sets:
        methods = [m for trait in traits for m in STUDY.methods_of(features, trait)]
        for part in FeatureName.parse(features).parts:
            names += [part, *(f"{part}@{method}" for method in methods)]
    return [f"results/{dataset}/work/features/{name}.npz" for name in dict.fromkeys(names)]


def fits(folder, w, features=None, traits=None, models=None):
    """One file for each feature set, trait and model of a dataset."""
    return [
        f"results/{w.dataset}/{folder}/{name}/{trait}/{model}.csv"
        for name, model in plan(w).pipelines
        for trait in traits or plan(w).traits
        if name in (features or [name]) and model in (models or [model])
    ]


def selected(folder, w):
    return [f"results/{w.dataset}/{folder}/selected/{t}/selected.csv" for t in plan(w).traits]


def learner(model):
    grid = getattr(STUDY.grids, model).model_dump()
    shared = EVALUATION.model_dump(include={"class_weight", "reduce", "seed"})
    return {"name": model, "grid": grid} | shared


def width(w):
    """A generous guess at the number of features, for memory and time."""
    name = FeatureName.parse(w.get("features") or w.get("part") or "+".join(plan(w).parts))
    columns = sum({"egemaps": 100, "prosody": 100}.get(part, 15000) for part in name.parts)
    return columns * (1 + STUDY.augment.copies * bool(name.augmentation))


def memory(copies_held):
    """Megabytes for a job that holds its features so many times."""
    return growing(PLANS, 2000, lambda w: 30 + copies_held * 4 * width(w) / 1000)
