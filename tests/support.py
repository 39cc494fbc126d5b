"""Small corpora and workflow runs that several tests share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from conversation import make_interview
from voxtraits.config.learning import Splitting
from voxtraits.corpus.demo import utterance, write_demo
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.splits import make_folds
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.plugins import MODEL, find

ROOT = Path(__file__).parents[1]
RATE = 16000
# Warnings of deprecation that point at our modules are errors, in jobs too.
STRICT = {"PYTHONPATH": str(ROOT / "tests" / "strict")}
SMALL_DEMO = {
    "datasets": {
        "demo": {
            "reader": "demo",
            "speakers": 16,
            "traits": ["extraversion"],
            "preprocess": {},
            "anomaly": None,
        }
    },
    "features": ["egemaps"],
    "models": ["ridge"],
}
PLUGINS = """
import os
import time

import numpy as np
import voxtraits as vt
from sklearn.linear_model import LinearRegression

GAIN = 1


class Loudness(vt.Extractor):
    names = ["low", "middle", "high"]

    def __call__(self, samples, rate):
        frames = samples[: len(samples) // 800 * 800].reshape(-1, 800)
        return GAIN * np.quantile(frames.std(axis=1), [0.4, 0.6, 0.9])


class Linear(LinearRegression):
    def fit(self, x, y):
        \"\"\"In a run with a GATE, it says that it has begun, and waits for that file.\"\"\"
        if gate := os.environ.get("GATE"):
            open(f"{gate}.{os.getpid()}", "w").close()
            while not os.path.exists(gate):
                time.sleep(0.05)
        return super().fit(x, y)
"""
SMALL_STUDY = {
    "datasets": {
        "study": {
            "recordings": "data/recordings.csv",
            "scores": "data/scores.csv",
            "traits": ["extraversion"],
            "preprocess": {"normalize": True},
        }
    },
    "plugins": {"loudness": "mine.py:Loudness", "linear": "mine.py:Linear"},
    "features": ["loudness"],
    "models": ["linear"],
    "evaluation": {"folds": 3, "inner_folds": 2, "resamples": 100},
}


def write_small_study(folder):
    """Twelve speakers with three clips each, and plug-ins that take no time."""
    write_demo(folder / "data", 12)
    for file in folder.glob("data/audio/*_[345].flac"):
        file.unlink()
    table = pd.read_csv(folder / "data/recordings.csv")
    table[table["file"].str.contains("_[012]")].to_csv(folder / "data/recordings.csv", index=False)
    (folder / "mine.py").write_text(PLUGINS)
    write_config(folder, SMALL_STUDY)
    return folder


def speech(seed=0):
    """About 2.5 s of a synthetic voice."""
    return utterance(np.zeros(5), False, False, np.random.default_rng(seed)).astype(np.float32)


def synthetic_interview(seed=0, traits=(0, 0, 0, -0.5, 0), utterances=12):
    """A deep voice, and a high one that asks."""
    rng = np.random.default_rng(seed)
    own = [utterance(np.array(traits), False, False, rng) for _ in range(utterances)]
    others = [utterance(np.array([0, -1.0, 0, 1, 0]), True, False, rng) for _ in range(utterances)]
    return make_interview(own, others, rng)


def make_task(speakers=30, signal=1.5, seed=0, width=5, headline="speaker_pearson"):
    """Scores and labels by speaker, and one to four clips each."""
    rng = np.random.default_rng(seed)
    who = np.arange(speakers).repeat(rng.integers(1, 5, speakers))
    target = rng.permutation(np.linspace(-1.7, 1.7, speakers))[who]
    x = rng.normal(size=(speakers, width))[who] + 0.5 * rng.normal(size=(len(who), width))
    x[:, :2] += signal * target[:, None]
    clips, names = np.array([f"c{i}" for i in range(len(who))]), np.array([f"s{i}" for i in who])
    return Task(Target("t", clips, names, (target > 0).astype(int), target, headline=headline), x)


def make_tables(**options):
    """The same as a recordings table with the trait `t`, and a frame of features."""
    task = make_task(**options)
    table = pd.DataFrame(task.target.frame()[["clip", "speaker"]]).assign(t=task.target.score)
    return table, pd.DataFrame(task.x, pd.Index(table["clip"])).add_prefix("x")


def folds_for(task, **settings):
    return make_folds(task.target.frame(), [task.target], Splitting(**settings))


def learner(name, grid, *settings, **named):
    return Learner(find(name, MODEL), grid, *settings, **named)


def write_config(folder, config):
    (folder / "study.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return folder / "study.yaml"


def voxtraits(*arguments, cwd, ok=True, python=sys.executable, env=None):
    """Run the command, and return all that it printed."""
    result = subprocess.run(
        [python, "-m", "voxtraits", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | STRICT | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (result.returncode == 0) == ok, result.stdout[-4000:]
    assert "Traceback" not in result.stdout, result.stdout[-4000:]
    return result.stdout


def rerun(folder, *arguments, **options):
    """Run the workflow, and return the results that it wrote."""

    def snapshot():
        files = (path for path in (folder / "results").rglob("*") if path.is_file())
        return {
            str(path.relative_to(folder / "results")): path.stat().st_mtime_ns for path in files
        }

    before = snapshot()
    voxtraits("run", *arguments, "--cores", 2, cwd=folder, **options)
    written = {name for name, time in snapshot().items() if before.get(name) != time}
    records = ("logs/", "work/settings/", "work/writer", "work/times.json")
    return {name for name in written if not any(record in name for record in records)}


VOCABULARY = [
    "party",
    "friends",
    "loud",
    "fun",
    "quiet",
    "book",
    "alone",
    "tea",
    "the",
    "and",
    "i",
    "a",
    "we",
    "you",
]


def write_text_encoder(folder):
    """A tiny BERT with random weights, which still tells words apart."""
    import torch
    import transformers

    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *VOCABULARY]
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(tokens), intermediate_size=24, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    return {"words": {"model": str(folder)}}


def talk_of(trait, rng, words=60):
    """The higher the trait, the more of it is about parties, and the less about books."""
    high = 1 / (1 + np.exp(-2 * trait))
    chances = np.array([high] * 4 + [1 - high] * 4 + [0.3] * 6)
    return " ".join(rng.choice(VOCABULARY, words, p=chances / chances.sum()))
