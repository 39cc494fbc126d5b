"""One invocation of Snakemake: its plans, its right to write, and the records of its stages."""

import atexit
import errno
import fcntl
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, suppress
from pathlib import Path
from typing import IO, Any, NoReturn
from uuid import uuid4

from voxtraits.config.loading import load_study
from voxtraits.errors import InputError
from voxtraits.fingerprint import code_stamp, digest
from voxtraits.names import SELECTED_PIPELINE, STACK_PIPELINE
from voxtraits.plugins import PACKAGE, Plugin
from voxtraits.workflow import layout
from voxtraits.workflow.hashes import Hashes
from voxtraits.workflow.job import RUN_VARIABLE, check_writer
from voxtraits.workflow.outdated import former_datasets, move_aside, outdated, results
from voxtraits.workflow.outputs import Files, all_files, check_inputs
from voxtraits.workflow.plan import make_plans
from voxtraits.workflow.record import STAGES, Stage, read_record, write_record
from voxtraits.workflow.server import ALLOCATOR, start_server
from voxtraits.workflow.times import edited_files, forget_records, note_times, restore_times

# What belongs to this machine and can be lost.
SCRATCH = Path(".snakemake", "voxtraits")
NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


class Run:
    """Made by the Snakefile, from Snakemake's `workflow` and `config`."""

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        self._workflow, self._is_demo = workflow, not config.get("datasets")
        try:
            if not workflow.is_main_process and RUN_VARIABLE in os.environ:
                check_writer(os.environ[RUN_VARIABLE])
            self.study = load_study([Path(file) for file in workflow.configfiles], config)
            self.plans = make_plans(self.study)
            if workflow.is_main_process:
                check_inputs(self.plans)
        except InputError as error:
            _stop(str(error))
        self.files = {name: Files(plan) for name, plan in self.plans.items()}
        self.hashes = Hashes(SCRATCH / "hashes.json")
        self._records: dict[str, str] = {}
        self._is_writing = False
        self._lock = _lock() if workflow.is_main_process else None
        if self._lock:
            restore_times()
            if workflow.output_settings.dryrun:
                self._lock.close()

    def record(self, describe: Callable[..., Stage], *wildcards: str) -> Callable[[Any], str]:
        """The input function for a stage's record. Jobs that agree in `wildcards` share one.

        `describe` gets this run, the dataset's plan if the rule has one, and those wildcards.
        """

        def path(job: Any) -> str:
            dataset, values = job.get("dataset"), [job.get(name) for name in wildcards]
            pattern = layout.SETTINGS if dataset else layout.SHARED_SETTINGS
            file = layout.fill(
                pattern, dataset=dataset, name=".".join([describe.__name__, *values])
            )
            if not self._workflow.is_main_process:
                return file
            # Only once the DAG is built does Snakemake say whether it will run jobs.
            if not self._records and self._may_write:
                self._replace_edited()
            is_torn = _is_torn(describe.__name__, dict(job.items()))
            if file not in self._records or is_torn:
                arguments = [self.plans[dataset], *values] if dataset else values
                stage = describe(self, *arguments)
                stage.is_incomplete |= is_torn
                self._records[file] = self._update(Path(file), stage)
            return self._records[file]

        return path

    def start(self) -> None:
        """Before the first job."""
        if not self._lock:
            _stop("Another run is using this folder. Wait for it, or work in another with -d.")
        self._begin_writing()
        models = [own.at(layout.MODEL) for own in self.files.values() if own.has_model()]
        targets = [str(file) for job in self._workflow.dag.jobs for file in job.output]
        wanted = [*all_files(self.plans), *models, *targets]
        # Whoever forgets to name their config has not given up their study.
        others = () if self._is_demo else former_datasets(self.plans)
        if paths := outdated([*others, *results(self.plans)], wanted, self._inputs()):
            print(f"The config no longer makes {move_aside(paths)}", file=sys.stderr)

    def shell_prefix(self) -> str:
        """Makes `voxtraits` in a rule this very package, also where it is not on the PATH."""
        python = shlex.quote(sys.executable)
        if self._uses_conda:
            # The environment is to see this package, but not the packages installed beside it.
            link = (SCRATCH / digest(str(PACKAGE)) / "voxtraits").absolute()
            if not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(PACKAGE)
            python = f"PYTHONPATH={shlex.quote(str(link.parent))} python"
        variables = " ".join(map("=".join, ALLOCATOR.items()))
        function = f'voxtraits() {{ {variables} {python} -P -m voxtraits "$@"; }}'
        # Snakemake takes single braces for fields.
        return f"set -euo pipefail; {function};".replace("{", "{{").replace("}", "}}")

    @property
    def _uses_conda(self) -> bool:
        methods = self._workflow.deployment_settings.deployment_method
        return any(method.name == "CONDA" for method in methods)

    @property
    def _may_write(self) -> bool:
        """Not in a dry run, in one that only reports, or beside another run."""
        executes = self._workflow.execution_settings is not None
        return executes and bool(self._lock) and not self._workflow.output_settings.dryrun

    def _update(self, path: Path, stage: Stage) -> str:
        """Bring a record up to date, and return the file that stands for it."""
        envs = Path(self._workflow.basedir, "envs")
        new = stage.record(self.hashes.of(envs) if self._uses_conda else "")
        old = read_record(path)
        is_current = old.get("key") == new["key"] and not stage.is_incomplete
        if is_current and old != new and self._may_write:
            write_record(path, new, keep_time=True)
        elif not is_current and self._may_write:
            self._begin_writing()
            write_record(path, new)
        elif not is_current:
            # A draft shows what would run, and leaves the results as they are.
            path = SCRATCH / path
            write_record(path, new)
        return str(path)

    def _replace_edited(self) -> None:
        """A result that was changed after its run is made again. The changed one is kept."""
        edited = edited_files()
        if not edited:
            return
        models = [own.at(layout.MODEL) for own in self.files.values()]
        ours = {*all_files(self.plans), *(f"{m}/{f}" for m in models for f in layout.MODEL_FILES)}
        work = tuple(f"{own.at(layout.WORK)}/" for own in self.files.values())
        if paths := [path for path in edited if path in ours or path.startswith(work)]:
            self._begin_writing()
            print(f"Changed since the last run: {move_aside(paths)}", file=sys.stderr)

    def _begin_writing(self) -> None:
        """Take the right to write from any job that an earlier run has left behind."""
        if self._is_writing:
            return
        self._is_writing = True
        note_times(finished=False)
        os.environ[RUN_VARIABLE] = uuid4().hex
        Path(layout.WRITER).write_text(os.environ[RUN_VARIABLE])
        shutil.rmtree(layout.PARTIAL, ignore_errors=True)
        atexit.register(_finish, Path.cwd(), os.environ[RUN_VARIABLE], _states(self._watched()))
        # On macOS, system libraries do not survive a fork.
        if self._workflow.local_exec and not self._uses_conda and sys.platform == "linux":
            start_server([*STAGES, *(m for plan in self.plans.values() for m in plan.imports)])

    def _watched(self) -> Iterator[str | Path]:
        """The user's files that jobs read."""
        for plan in self.plans.values():
            yield from plan.sizes
            yield from plan.input_tables
            yield from plan.transcripts.files
            yield from (
                file for part in plan.extracted for file in plan.recipe(part).files.values()
            )
            yield from code_stamp(*(p.source for p in plan.plugins if not p.is_built_in)).files

    def _inputs(self) -> Iterator[Path]:
        """What the config reads, which may well be an earlier result."""
        for name, reference in self.study.plugins.items():
            if file := Plugin.parse(name, reference).file:
                yield file
        for plan in self.plans.values():
            yield from (path for _, path in plan.dataset.paths)
            yield from plan.input_tables
            yield from map(Path, {os.path.dirname(path) for path in plan.sizes})


def _is_torn(rule: str, wildcards: dict[str, str]) -> bool:
    """Snakemake judges a job by the outputs that are left, and could miss a change behind it."""
    pipeline = STACK_PIPELINE if rule == "stack_sets" else SELECTED_PIPELINE
    wildcards = pipeline._asdict() | wildcards
    paths = [layout.fill(pattern, **wildcards) for pattern in layout.WRITTEN_TOGETHER.get(rule, ())]
    return len(set(map(os.path.exists, paths))) > 1


def _finish(folder: Path, run: str, before: dict[str | Path, tuple[int, int] | None]) -> None:
    with suppress(InputError, FileNotFoundError), chdir(folder):
        check_writer(run)
        now = _states(before)
        if changed := next((path for path in before if now[path] != before[path]), None):
            # Some jobs may have seen it before the change, and some after.
            forget_records()
            print(
                f"{changed} changed during the run. Run again for valid results.", file=sys.stderr
            )
        note_times(finished=True)


def _states(paths: Iterable[str | Path]) -> dict[str | Path, tuple[int, int] | None]:
    states = dict.fromkeys(paths)
    for path in states:
        with suppress(OSError):
            status = os.stat(path)
            states[path] = status.st_size, status.st_mtime_ns
    return states


def _lock() -> IO[str] | None:
    """None while another run has it. Unlike Snakemake's lock, this one ends with its process.

    Where the file system has no locks, every run goes ahead, and only the latest one can write.
    """
    SCRATCH.mkdir(parents=True, exist_ok=True)
    handle = (SCRATCH / "lock").open("a")
    try:
        fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno not in NO_LOCKS:
            handle.close()
            return None
    return handle


def _stop(message: str) -> NoReturn:
    """Snakemake would show an exception with its place in the code."""
    sys.exit("\n".join(f"Error: {line}" for line in message.splitlines()))
