"""The same learner under splits that leak, to show how far they inflate a score."""

import numpy as np
import pandas as pd

from voxtraits.config.learning import Splitting
from voxtraits.evaluation.metrics import Bootstrap
from voxtraits.evaluation.protocol import cross_validate
from voxtraits.evaluation.splits import make_folds
from voxtraits.evaluation.task import Learner, Task


def uar(predictions: pd.DataFrame) -> float:
    return Bootstrap(predictions["speaker"], 0, 0).measure(predictions, "uar").estimate


def leaking_uars(learner: Learner, task: Task, splitting: Splitting) -> dict[str, float]:
    """`clip` ignores who speaks. `copies` augments first and then splits the rows at random."""
    tasks = {
        "clip": Task(
            task.clips.assign(speaker=task.clips["clip"]), task.x, task.blocks, task.copies
        )
    }
    if task.copies:
        sources, copies = zip(*task.copies.values(), strict=True)
        rows = task.clips.iloc[np.concatenate([np.arange(len(task.x)), *sources])]
        names = np.arange(len(rows)).astype(str)
        rows = rows.assign(clip=names, speaker=names).reset_index(drop=True)
        tasks["copies"] = Task(rows, np.vstack([task.x, *copies]), task.blocks)
    return {
        name: uar(cross_validate(learner, t, make_folds(t.clips, ["label"], splitting)).predictions)
        for name, t in tasks.items()
    }
