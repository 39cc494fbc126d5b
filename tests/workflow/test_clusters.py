import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from snakemake.iocontainers import Wildcards
from support import SMALL_DEMO, rerun, voxtraits, write_config
from voxtraits.config.loading import load_study
from voxtraits.workflow.plan import make_plans
from voxtraits.workflow.resources import Needs

SCORES = "results/demo/scores.csv"
PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"


@pytest.fixture(scope="module")
def local_scores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    write_config(folder, SMALL_DEMO)
    rerun(folder, SCORES)
    return (folder / SCORES).read_text()


def test_slurm_gives_the_local_numbers(tmp_path, request):
    if not all(shutil.which(name, path=PATH) for name in ("slurmctld", "slurmd", "munged", "ip")):
        pytest.skip("Slurm is not installed (Debian: slurmctld slurmd slurm-client munge iproute2)")
    if os.geteuid() or subprocess.run(["unshare", "-nm", "true"]).returncode:
        pytest.skip("a private Slurm needs root and network namespaces")
    write_config(tmp_path, SMALL_DEMO)
    cluster = ["unshare", "-nm", "bash", Path(__file__).with_name("slurm.sh")]
    quick = [
        "--slurm-status-command=squeue",
        "--slurm-init-seconds-before-status-checks=1",
        "--seconds-between-status-checks=1",
    ]
    run = [sys.executable, "-m", "voxtraits", "run", "--profile", "slurm", *quick]
    subprocess.run(
        [*cluster, *run], cwd=tmp_path, env=os.environ | {"PATH": PATH}, check=True, timeout=900
    )
    assert (
        "has been submitted with SLURM jobid" in next(tmp_path.glob(".snakemake/log/*")).read_text()
    )
    assert (tmp_path / "results/report.html").exists()
    assert (tmp_path / SCORES).read_text() == request.getfixturevalue("local_scores")


def test_the_generic_profile_retries_a_killed_job_and_gives_the_local_numbers(
    tmp_path, local_scores
):
    write_config(tmp_path, SMALL_DEMO)
    for name in ("qsub", "qstat"):
        (tmp_path / name).symlink_to(Path(__file__).with_name("pbs.sh"))
    quick = ["--seconds-between-status-checks=1", "--max-status-checks-per-second=100"]
    scheduler = {"PATH": f"{tmp_path}:{PATH}"}
    voxtraits("run", SCORES, "--profile", "cluster", *quick, cwd=tmp_path, env=scheduler)
    assert (tmp_path / "pbs/killed").exists()
    assert "ngpus" not in (tmp_path / "pbs/submitted").read_text()
    assert (tmp_path / SCORES).read_text() == local_scores


def test_what_jobs_ask_of_gpus_and_for_an_encoders_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = SMALL_DEMO | {"models": ["ridge", "cnn"], "device": "cuda", "gpus": 1}
    workflow = SimpleNamespace(local_exec=True, resource_settings=SimpleNamespace(cores=2))
    needs = Needs(make_plans(load_study([write_config(tmp_path, config)])), workflow)
    keys = [{"model": "ridge"}, {"part": "egemaps"}, {"model": "cnn"}, {}, {"part": "whisper"}]
    jobs = [Wildcards(fromdict={"dataset": "demo"} | own) for own in keys]
    assert [*map(needs.gpus, jobs)] == [*map(needs.local_gpu, jobs)] == [0, 0, 1, 1, 1]
    workflow.local_exec = False
    assert not any(map(needs.local_gpu, jobs))
    before = needs.extraction_memory()(jobs[-1], 1)
    Path("results/work/extractors").mkdir(parents=True)
    Path("results/work/extractors/whisper.json").write_text('{"megabytes": 9000}')
    assert needs.extraction_memory()(jobs[-1], 1) == before + 9000
