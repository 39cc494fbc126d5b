import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import SMALL_DEMO, rerun, voxtraits, write_config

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


def test_the_generic_profile_gives_the_local_numbers(tmp_path, local_scores):
    write_config(tmp_path, SMALL_DEMO)
    submit = ["--cluster-generic-submit-cmd=sh", "--seconds-between-status-checks=1"]
    voxtraits("run", SCORES, "--profile", "cluster", *submit, cwd=tmp_path)
    assert (tmp_path / SCORES).read_text() == local_scores
