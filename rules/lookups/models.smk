# What the rules in models.smk look up.

fit_minutes = growing(PLANS, 30, lambda w: EVALUATION.repeats * (2 + width(w) / 1000))


def refit(features, traits):
    return {
        "learners": {model: learner(model) for model in STUDY.models},
        "methods": {t: {name: STUDY.methods_of(name, t) for name in features} for t in traits},
        "splitting": SPLITTING,
        "resamples": EVALUATION.resamples,
    }


def shared(w):
    """The feature sets and the traits that two datasets have in common."""
    other = PLANS[w.other]
    features = [name for name in plan(w).features if name in other.features]
    return features, [trait for trait in plan(w).traits if trait in other.traits]


def audio_recipes(w):
    parts = {p: 0 for name in plan(w).audio_features for p in FeatureName.parse(name).parts}
    return expand("results/work/extractors/{name}.json", name=parts)
