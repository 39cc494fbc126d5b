"""Jobs that a run's server forks, against the same commands on their own."""

import os
import subprocess
import sys
import time

import psutil
import pytest


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def server(tmp_path_factory):
    address = tmp_path_factory.mktemp("s") / "jobs"
    command = [sys.executable, "-m", "voxtraits.workflow.server", address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        wait_for(address.exists)
        yield psutil.Process(process.pid), os.environ | {"VOXTRAITS_SERVER": str(address)}
    assert not address.parent.exists()


def stage(folder, variables):
    command = [sys.executable, "-m", "voxtraits", "stage", "demo.generate", "--dataset", "d"]
    options = {"cwd": folder, "env": variables, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*command, "--settings", "record.json"], **options)


def test_a_job_has_its_commands_folder_variables_log_and_status(tmp_path, server):
    _, variables = server
    (tmp_path / "record.json").write_text('{"settings": {"speakers": 1}}')
    stale = stage(tmp_path, variables | {"VOXTRAITS_RUN": "earlier"})
    assert stale.communicate()[1].startswith("Error: A later run")
    assert stale.returncode == 1
    assert stage(tmp_path, variables).wait() == 0
    assert (tmp_path / "results/d/synthetic/scores.csv").exists()


@pytest.mark.parametrize("victim", ["command", "job"])
def test_a_job_and_its_command_end_together(tmp_path, server, victim):
    process, variables = server
    (tmp_path / "record.json").write_text('{"settings": {"speakers": 100000}}')
    command = stage(tmp_path, variables)
    wait_for(lambda: len(process.children(recursive=True)) == 2)
    job = process.children()[0].children()[0]
    (command if victim == "command" else job).kill()
    assert command.wait(60) != 0
    wait_for(lambda: not job.is_running())
