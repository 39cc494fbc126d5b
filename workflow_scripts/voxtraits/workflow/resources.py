"""What jobs ask a cluster for. Memory and time follow the corpus, and double with each retry."""

import math
import shutil
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from voxtraits.names import FeatureName, parts_of
from voxtraits.workflow import layout
from voxtraits.workflow.plan import Plan
from voxtraits.workflow.record import read_record

MAX_THREADS = 16
Amount = Callable[[Any, int], int]


class Needs:
    def __init__(self, plans: Mapping[str, Plan], workflow: Any) -> None:
        self.plans, self._workflow = plans, workflow
        self.cores = workflow.resource_settings.cores or 1

    def grow(self, base: float, per_thousand: float = 0) -> Amount:
        """A `base`, and more for each thousand recordings."""
        return self._amount(lambda job: base + per_thousand * self._thousands(job))

    def memory(self, copies_held: float, base: float = 2000) -> Amount:
        """Megabytes for a job that holds its features so many times, at 4 bytes a value."""
        return self._amount(
            lambda job: (
                base + (30 + copies_held * 4 * self._width(job) / 1000) * self._thousands(job)
            )
        )

    def extraction_memory(self) -> Amount:
        """With any pretrained weights. Snakemake asks again once those have been fetched."""

        def megabytes(job: Any, attempt: int) -> int:
            pins = read_record(Path(layout.fill(layout.PINS, part=parts_of([job.part])[0])))
            return self.memory(3, base=3000 + pins.get("megabytes", 0))(job, attempt)

        return megabytes

    def extraction_minutes(self) -> Amount:
        return self._amount(lambda job: 30 + (10 + self._width(job) / 200) * self._thousands(job))

    def training_minutes(self) -> Amount:
        def minutes(job: Any) -> float:
            repeats = self.plans[job.dataset].study.evaluation.repeats
            return 30 + repeats * (2 + self._width(job) / 1000) * self._thousands(job)

        return self._amount(minutes)

    def table_memory(self) -> Amount:
        def megabytes(job: Any) -> float:
            files = self.plans[job.dataset].dataset.feature_tables[job.part]
            return 1000 + sum(file.stat().st_size for file in files) / 50_000

        return self._amount(megabytes)

    def shard_threads(self, wildcards: Any) -> int:
        """Enough for a dataset's shards to fill the cores."""
        return min(math.ceil(self.cores / self.plans[wildcards.dataset].shards), MAX_THREADS)

    def all_threads(self, wildcards: Any) -> int:
        return min(self.cores, MAX_THREADS)

    def recognition_minutes(self) -> Amount:
        """By the shard's bytes, since a recording may last for hours."""

        def minutes(job: Any) -> float:
            plan = self.plans[job.dataset]
            return 60 + sum(size or 0 for size in plan.sizes.values()) / plan.shards / 2e6

        return self._amount(minutes)

    def is_network(self, wildcards: Any) -> bool:
        return self.plans[wildcards.dataset].learner(wildcards.model).model().is_network

    def gpus(self, wildcards: Any) -> int:
        """What a job asks a cluster for."""
        return self.plans[wildcards.dataset].study.gpus if self._may_use_gpu(wildcards) else 0

    def local_gpu(self, wildcards: Any) -> int:
        """1 for a job on this machine's GPU, which the default profile gives to two at a time."""
        device = self.plans[wildcards.dataset].study.device
        return int(self._workflow.local_exec and self._may_use_gpu(wildcards) and _is_gpu(device))

    def _may_use_gpu(self, job: Any) -> bool:
        """It runs a pretrained network, trains one, or refits any of the dataset's models."""
        plan = self.plans[job.dataset]
        if plan.study.device == "cpu":
            return False
        if job.get("part"):
            return plan.recipe(job.part).declared.pretrained
        return self.is_network(job) if job.get("model") else bool(plan.networks)

    def _amount(self, first_try: Callable[[Any], float]) -> Amount:
        return lambda wildcards, attempt: math.ceil(first_try(wildcards)) * 2 ** (attempt - 1)

    def _thousands(self, job: Any) -> float:
        """Of the recordings in the dataset, or in the job's shard."""
        plan = self.plans[job.dataset]
        return plan.size / (plan.shards_of(job.get("part")) if job.get("shard") else 1) / 1000

    def _width(self, job: Any) -> int:
        """A generous guess at the number of values for each clip."""
        plan = self.plans[job.dataset]
        name = job.get("features") or job.get("part")
        sets = [name] if name else plan.features
        columns = sum(plan.declared(part).width for part in parts_of(sets))
        has_copies = any(FeatureName.parse(each).augmentation for each in sets)
        return columns * (1 + plan.study.augment.copies) if has_copies else columns


@cache
def _is_gpu(device: str) -> bool:
    """PyTorch takes seconds to import, so it is asked only where there is a driver."""
    if device != "auto" or not shutil.which("nvidia-smi"):
        return device in ("cuda", "mps")
    import torch

    return torch.cuda.is_available()
