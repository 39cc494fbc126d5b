import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, write_config
from voxtraits.config.loading import load_study
from voxtraits.config.reference import reference
from voxtraits.config.study import Study
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.errors import InputError
from voxtraits.names import slug


def test_config_yaml_holds_the_defaults():
    assert Study.model_validate(yaml.safe_load((ROOT / "config.yaml").read_text())) == Study()


def test_the_reference_is_current():
    assert (ROOT / "docs/configuration.md").read_text() == reference(), "run: make docs"


@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda p: p.stem
)
def test_examples_are_valid(example):
    assert "demo" not in load_study([example]).datasets


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"modles": ["svm"]}, "modles: unknown key. Did you mean 'models'"),
        ({"datasets": {"a": {"reader": "demo", "preprocess": {"denoize": 1}}}}, "mean 'denoise'"),
        ({"features": ["egemap"]}, "Did you mean 'egemaps'"),
        ({"features": ["egemaps+bf5"]}, "holds the label"),
        ({"features": ["egemaps@warp"]}, "Unknown augmentation"),
        ({"grids": {"svm": {"C": [-1]}}}, "grids.svm.C"),
        ({"datasets": {"a": {"reader": "spc"}}}, "needs 'path'"),
        ({"datasets": {"figures": {"reader": "demo"}}}, "is taken"),
        ({"datasets": {"a": {"reader": "demo", "traits": ["A b", "a/b"]}}}, "is taken"),
        ({"evaluation": {"audit_models": ["knn"]}}, "'knn', which is not under 'models'"),
        ({"grids": {"svm": {"c": [1]}}}, "grids.svm.c: unknown key"),
        ({"grids": {"svn": {"C": [1]}}}, "Did you mean 'svm'"),
        ({"models": ["egemaps"]}, "is a feature set, and not a model"),
        ({"datasets": {"a": {"reader": "tabel"}}}, "Did you mean 'table'"),
        ({"plugins": {"svm": "sklearn.svm:SVC"}}, "is taken"),
        ({"plugins": {"a": "sklearn.svm.SVR"}}, "Write 'module:Name'"),
        ({"plugins": {"a": "absent.py:A"}}, "cannot be loaded"),
        ({"plugins": {"a": "sklearn.decomposition:PCA"}, "models": ["a"]}, "classifier or regr"),
        ({"plugins": {"a": "sklearn.svm:SVR"}, "grids": {"a": {"epsilo": 1}}}, "mean 'epsilon'"),
        ({"feature_options": {"prosody": {"window": 1}}}, "unexpected keyword argument 'window'"),
        ({"normalize_by_speaker": True}, "unknown key"),
        ({"encoders": {"whisper": {"window_seconds": True}}}, "give a number, and not true"),
        ({"grids": {"ridge": {"joint": True}}}, "ridge.joint: give a number, and not true"),
        ({"grids": {"svm": {"gamma": ["auto", True]}}}, "give a number, and not true"),
        ({"datasets": {"a": {"recordings": "r.csv", "scale": [False, 5]}}}, "and not false"),
        ({"datasets": {"a": {"recordings": "r.csv", "threshold": {"t": True}}}}, "and not true"),
        (
            {"encoders": {"whisper": "openai/whisper-base"}},
            "encoders.whisper: give keys and values",
        ),
    ],
)
def test_mistakes_are_named(tmp_path, config, message):
    with pytest.raises(InputError, match=message):
        load_study([write_config(tmp_path, config)])


def test_paths_are_relative_to_the_file_that_names_them(tmp_path):
    (tmp_path / "other").mkdir()
    first = write_config(tmp_path, {"datasets": {"a": {"recordings": "r.csv"}}})
    second = write_config(tmp_path / "other", {"datasets": {"a": {"scores": "s.csv"}}})
    dataset = load_study([first, second]).datasets["a"]
    assert (dataset.recordings, dataset.scores) == (tmp_path / "r.csv", tmp_path / "other/s.csv")


def test_names_become_safe_path_parts():
    assert slug(" Ouverture d'esprit/été ") == "ouverture_d_esprit_ete"


def test_csv_keeps_text_as_text(tmp_path):
    names = ["=1+1", "@x", "-a", "'=b", "007", "NA", "-5", "a,b"]
    write_csv(pd.DataFrame({"speaker": names, "value": -1.5}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == "'=1+1,-1.5"
    assert read_csv(tmp_path / "t.csv")["speaker"].tolist() == names


@pytest.mark.parametrize("module", ["voxtraits.cli", "voxtraits"])
def test_start_up_imports_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "sklearn", "torch", "matplotlib"} & set(loaded)


@pytest.mark.parametrize("name", ["voxtraits", "trillsson"])
def test_conda_environments_have_the_tested_versions(name):
    pins = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"][-1]["pip"]
    others = set(pins) - set((ROOT / "envs/requirements.txt").read_text().split())
    assert all(pin.startswith("tensorflow") for pin in others)


def test_csv_keeps_every_bit_of_a_number(tmp_path):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 30, 20_000)
    write_csv(pd.DataFrame({"value": values}), tmp_path / "t.csv")
    assert read_csv(tmp_path / "t.csv")["value"].tolist() == values.tolist()
