"""The thesis's search for one trait, against GridSearchCV with the same grids, on a core."""

import numpy as np
import pandas as pd
from common import cpu_seconds, data
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from voxtraits.config.loading import load_study
from voxtraits.evaluation.learner import Learner
from voxtraits.evaluation.splits import TEST, make_folds
from voxtraits.evaluation.target import Target
from voxtraits.evaluation.task import Task
from voxtraits.evaluation.tuning import tune
from voxtraits.plugins import MODEL, find

THEIRS = {
    "svm": SVC(),
    "forest": RandomForestClassifier(random_state=0),
    "knn": KNeighborsClassifier(),
}
NAMES = {"trees": "n_estimators", "depth": "max_depth", "k": "n_neighbors"}

threadpool_limits(1)
study = load_study(["examples/lampe2023.yaml"])
x = pd.read_csv(data() / "spc-reference/egemaps.csv", index_col=0)
labels = pd.read_csv(data() / "spc-reference/majority_labels.csv", index_col=0).loc[x.index]
speakers = pd.read_csv(data() / "spc/Metadata/Metadata.csv", index_col=0)["Speaker_ID"]
target = Target(
    "t", x.index.to_numpy(), speakers[x.index].to_numpy(), labels["extraversion"].to_numpy()
)
task = Task(target, x.to_numpy())
(fold,) = make_folds(target.frame(), [target], study.evaluation)
roles = fold.roles(target)
train, totals = roles != TEST, np.zeros(2)
for name, model in THEIRS.items():
    learner = Learner.of(find(name, MODEL), study.grids[name], study.evaluation)
    ours, tuned = cpu_seconds(tune, learner, task, roles)
    ours_for = {f"model__{NAMES.get(key, key)}": key for key in learner.grid}
    search = GridSearchCV(
        Pipeline([("scale", StandardScaler()), ("model", model)]),
        {key: learner.grid[own] for key, own in ours_for.items()},
        scoring="balanced_accuracy",
        cv=PredefinedSplit(roles[train]),
    )
    theirs, _ = cpu_seconds(search.fit, task.x[train], target.label[train])
    wanted = pd.DataFrame(search.cv_results_["params"], dtype=object).rename(columns=ours_for)
    wanted = wanted.fillna("null")
    wanted["wanted"] = search.cv_results_["mean_test_score"]
    both = tuned.search.merge(wanted, on=list(learner.grid), validate="one_to_one")
    assert len(both) == len(wanted)
    gap = (both["mean"] - both["wanted"]).abs().max()
    print(f"{name}: {ours:.1f} s against {theirs:.1f} s; a candidate differs by up to {gap:.4f}")
    totals += ours, theirs
print(f"Whole search: {totals[1] / totals[0]:.1f} times as fast")
