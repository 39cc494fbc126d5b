"""The whole demo, as a user gets it: from a wheel, in a folder outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import ROOT, rerun, voxtraits
from voxtraits import load_model
from voxtraits.config.study import Study
from voxtraits.features.recipe import Recipe


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A new environment with the wheel, which borrows this one's dependencies."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    install = ["--python", folder / "bin/python", "install", "--no-deps", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


@pytest.fixture(scope="module")
def demo(tmp_path_factory, python):
    folder = tmp_path_factory.mktemp("demo")
    output = voxtraits("run", "--cores", 2, cwd=folder, python=python)
    assert output.splitlines()[-1] == f"The report is at {folder / 'results/report.html'}"
    assert len(output.splitlines()) < 30
    return folder


def test_planted_traits_are_found_and_the_noise_is_not(demo):
    scores = pd.read_csv(demo / "results/demo/scores.csv").query("model == 'selected' and headline")
    assert scores.loc[scores["p_adjusted"] >= 0.05, "trait"].tolist() == ["openness"]
    assert len(scores) == 5
    assert pd.read_csv(demo / "results/demo/anomaly/scores.csv")["auc"].min() > 0.9


def test_the_demo_passes_every_audio_step_and_has_copies(demo):
    results = demo / "results/demo"
    sources = pd.read_csv(results / "sources.csv")
    assert "has no speech" in pd.read_csv(results / "excluded.csv")["reason"][0]
    assert sources["start"].max() > 1.4
    assert sources["clip"].duplicated().any()
    copies = pd.read_parquet(results / "features/egemaps@time_warp.parquet")
    assert len(copies) == 2 * copies["source"].nunique() == 2 * sources["clip"].nunique()
    assert "synthetic" in (results / "figures/uar.svg").read_text()


def test_only_what_is_missing_is_rebuilt(demo, python):
    assert rerun(demo, python=python) == set()
    (demo / "results/demo/figures/balance.png").unlink()
    figure = {f"demo/figures/balance.{suffix}" for suffix in ("png", "svg", "pdf", "csv")}
    assert rerun(demo, python=python) == figure | {"report.html", "provenance.json"}


def test_an_edited_module_reruns_what_uses_it_and_a_comment_nothing(demo, python):
    (module,) = python.parents[1].glob("lib/*/site-packages/voxtraits/report/figures/data.py")
    module.write_text(module.read_text() + "# A comment.\n")
    assert rerun(demo, python=python) == set()
    module.write_text(module.read_text() + "EDITED = True\n")
    names = {os.path.splitext(name)[0] for name in rerun(demo, python=python)}
    figures = {f"demo/figures/{name}" for name in ("labels", "balance", "recordings")}
    assert names == figures | {"report", "provenance"}


def test_the_saved_model_gives_the_workflows_scores(demo):
    results = demo / "results/demo"
    model = load_model(results / "model")
    # A clip joined from several files cannot be handed over as one, so its stored audio is.
    model.manifest.preprocess = type(model.manifest.preprocess)()
    clip = pd.read_csv(results / "sources.csv").iloc[0]
    (audio,) = (demo / "results/cache").rglob(f"{clip['audio']}.wav")
    expected = pd.read_csv(results / "model_scores.csv").query("clip == @clip['clip']")
    assert model.predict(audio)["probability"].tolist() == pytest.approx(
        expected["probability"].tolist(), abs=1e-5
    )
    assert model.predict(audio)["score"].tolist() == pytest.approx(expected["score"], abs=1e-4)
    assert "no basis for decisions about a person" in (results / "model/README.md").read_text()
    ran_on = json.loads((demo / "results/provenance.json").read_text())["ran_on"]
    assert ran_on == {"demo": {"whisper": [Recipe.of(Study(), "whisper").extractor.runs_on]}}
    assert "Radford" in (demo / "results/report.html").read_text()


def test_snakemakes_own_report(demo, python):
    voxtraits("run", "--report", "snakemake.html", cwd=demo, python=python)
    assert "uar.png" in (demo / "snakemake.html").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_in_a_browser(demo, width):
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((demo / "results/report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].filter(i => i.naturalWidth > 0).length") >= 15
        assert "The voice predicts extraversion" in page.inner_text("li")
