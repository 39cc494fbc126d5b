"""The leakage audit."""

from pathlib import Path

import pandas as pd

from voxtraits.config.learning import Splitting
from voxtraits.csvfile import read_csv, write_csv
from voxtraits.evaluation.audit import leaking_uars, uar
from voxtraits.evaluation.task import Learner
from voxtraits.steps.tasks import read_task


def audit(
    trait: str,
    features: str,
    methods: list[str],
    learner: Learner,
    splitting: Splitting,
    clips: Path,
    targets: Path,
    arrays: list[Path],
    predictions: Path,
    table: Path,
) -> None:
    task = read_task(trait, features, methods, clips, targets, arrays)
    uars = {"speaker": uar(read_csv(predictions))} | leaking_uars(learner, task, splitting)
    names = {"trait": trait, "features": features, "model": learner.name}
    rows = pd.DataFrame(names | {"protocol": list(uars), "uar": list(uars.values())})
    notes = ["" if protocol == "speaker" else "leaks: do not quote" for protocol in uars]
    write_csv(rows.assign(note=notes), table)
