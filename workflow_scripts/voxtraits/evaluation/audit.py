"""The same learner under splits that leak, to show how far they inflate a score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from voxtraits.config.learning import Splitting
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.metrics import estimate
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.splits import make_folds
from voxtraits.evaluation.task import Task


def audit(
    learner: Learner, task: Task, features: str, honest: pd.DataFrame, splitting: Splitting
) -> pd.DataFrame:
    """The UAR and the headline of the `honest` predictions, and under each split that leaks."""
    target, predictions = task.target, {"speaker": honest}
    if splitting.protocol not in ("nested", "holdout"):
        splitting = splitting.model_copy(update={"protocol": "nested"})
    for protocol, leaking in _leaking_tasks(task).items():
        folds = make_folds(leaking.target.frame(), [leaking.target], splitting)
        predictions[protocol] = cross_validate(learner, leaking, folds).predictions
    # The splits that leak know no speakers.
    metric = target.headline.removeprefix("speaker_")
    return pd.DataFrame(
        {
            "trait": target.name,
            "features": features,
            "model": learner.name,
            "protocol": protocol,
            "uar": estimate(table, "uar") if target.classes else np.nan,
            "note": "" if protocol == "speaker" else "leaks: do not quote",
            "metric": metric,
            "estimate": estimate(table, metric),
            "chance": 0 if target.rests_on_score else 1 / len(target.classes),
        }
        for protocol, table in predictions.items()
    )


def _leaking_tasks(task: Task) -> dict[str, Task]:
    """`clip` ignores who speaks. `copies` augments first and then splits the rows at random."""
    tasks = {
        "clip": replace(task, target=replace(task.target, speakers=task.target.clips, links=None))
    }
    if task.copies:
        sources, copies = zip(*task.copies.values(), strict=True)
        rows = task.target[np.concatenate([np.arange(len(task.x)), *sources])]
        names = np.arange(len(rows)).astype(str)
        target = replace(rows, clips=names, speakers=names, links=None)
        tasks["copies"] = Task(target, np.vstack([task.x, *copies]), task.blocks)
    return tasks
