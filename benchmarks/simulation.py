"""Simulated corpora whose truth is known, for the calibration benchmark and the tests."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from voxtraits.config.keys import KEYS
from voxtraits.evaluation.target import Target
from voxtraits.features.table import Features

DIMENSIONS = 6
SHAPES = {
    "normal": lambda z: z,
    "skewed": lambda z: np.exp(0.7 * z),
    "tied": lambda z: np.round(3.6 + z).clip(1, 5),
}


@dataclass(frozen=True)
class Cell:
    """`scores` are by speaker or by clip. With two `sets`, both are equally good.

    A `confound` moves the score and the features. It is also the covariate, which is otherwise
    one that has nothing to do with either. The share `linked` of the speakers are in pairs that
    have one voice and nearly one score.
    """

    speakers: int
    scores: str = "speaker"
    shape: str = "normal"
    labels: str = "median"
    protocol: str = "nested"
    confound: str = ""
    signal: bool = False
    sets: int = 1
    model: str = "ridge"
    linked: float = 0


def confound(name, who, rng):
    """Each clip's covariate, its effect on the score, and a function for that on the features."""
    speakers = who.max() + 1
    if name.startswith("age"):
        age = rng.integers(18, 80, speakers)[who]
        curve = 1.5 * np.sin((age - 18) / 15) * (who % 2 if name == "age by gender" else 1)
        return age, curve, lambda: np.outer(curve, rng.normal(size=DIMENSIONS))
    if name == "status":
        codes = (rng.random(len(who)) < rng.beta(0.5, 0.5, speakers)[who]).astype(int)
    else:
        levels = {"12 coded sites": 12, "200 sites": 200}.get(name, 2)
        codes = rng.integers(levels, size=speakers)[who]
    count = codes.max() + 1
    effect = (1.5 * codes if count == 2 else rng.normal(size=count)[codes]) * bool(name)
    values = pd.Series(codes + 1 if name == "12 coded sites" else [f"g{code}" for code in codes])
    if name == "partly missing":
        values = values.mask((rng.random(speakers) < 0.3)[who])
    return values, effect, lambda: 1.5 * rng.normal(size=(count, DIMENSIONS))[codes] * bool(name)


def simulate(cell, speakers, rng):
    """The clips, the target and the feature sets. Speakers have 1 to 16 clips, and own voices."""
    clips_each = rng.geometric(0.5 if cell.speakers > 100 else 0.25, speakers).clip(1, 16)
    who = np.arange(speakers).repeat(clips_each)
    voice = np.where(who < cell.linked * speakers, who - who % 2, who)
    trait = rng.normal(size=speakers)[voice]
    if cell.linked:
        trait = 0.95 * trait + 0.3 * rng.normal(size=speakers)[who]
    if cell.scores == "clip":
        trait = 0.75 * trait + 0.66 * rng.normal(size=len(who))
    covariate, effect, on_features = confound(cell.confound, who, rng)
    score = SHAPES[cell.shape](trait + effect)
    ids = pd.Index(np.arange(len(who)).astype(str))
    split = rng.permutation(np.resize(["train", "train", "train", "dev", "test", "test"], speakers))
    clips = {"clip": ids, "speaker": who.astype(str), "covariate": covariate, "split": split[who]}
    # Under its own name, age enters as a curve. Under another, it is taken for codes.
    if cell.confound == "age":
        clips["age"] = clips.pop("covariate")
    if cell.confound == "age by gender":
        clips["gender"] = who % 2
    if cell.linked:
        clips["linked_to"] = voice.astype(str)
    clips, sets = pd.DataFrame(clips), {}
    for name in "ab"[: cell.sets]:
        x = rng.normal(size=(speakers, DIMENSIONS))[voice] + on_features()
        x += 0.6 * rng.normal(size=x.shape)
        x[:, :2] += 0.8 * cell.signal * trait[:, None]
        sets[name] = Features(ids, list(map(str, range(DIMENSIONS))), x)
    return clips, replace(make_target(cell, clips, score), links=voice.astype(str)), sets


def make_target(cell, clips, score):
    ids = "trait", clips["clip"].to_numpy(), clips["speaker"].to_numpy()
    headline = "speaker_pearson" if cell.scores == "speaker" else "pearson"
    if cell.labels == "none":
        return Target(*ids, None, score, classes=(), headline=headline)
    # The population's quantiles, so that new speakers get the same rule.
    cuts = {"median": [0], "tertiles": [-0.43, 0.43], "binary": [0.67], "classes": [-0.43, 0.43]}
    label = (score[:, None] > SHAPES[cell.shape](np.array(cuts[cell.labels]))).sum(axis=1)
    classes = tuple(map(str, range(len(cuts[cell.labels]) + 1)))
    if cell.labels in ("binary", "classes"):
        return Target(*ids, label, classes=classes)
    return Target(*ids, label, score, classes=classes, headline=headline)


def draw_answers(rng, name="bfi10", people=24, loading=0.8, acquiescence=0.0):
    """A row for each person and a column for each item, in the questionnaire's order."""
    key = KEYS[name]
    low, high = key.scale
    raw = acquiescence * rng.normal(size=(people, 1)) + rng.normal(size=(people, len(key)))
    raw *= np.sqrt(1 - loading**2)
    for items in key.items:
        level = loading * rng.normal(size=people)
        for item in items:
            raw[:, abs(item) - 1] += np.sign(item) * level
    return np.round((low + high) / 2 + raw * (high - low) / 3.5).clip(low, high)
