"""Saved models of earlier format versions, brought to the current one as they are read."""

from typing import Any

import numpy as np


def from_version_1(content: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """It has two classes, and nothing of the scores' units or errors, so it gives no score.

    Of its audio, it knows only the shortest and the longest clip.
    """
    content["preprocess"] |= {"speech": False, "equal_level": False}
    content |= {"short_seconds": 0, "usual_seconds": content["seconds"][1], "bandwidth_hz": None}
    for recipe in content["recipes"].values():
        if recipe["kind"] == "prosody":
            recipe["options"]["follow_voice"] = False
    for trait, entry in content["traits"].items():
        own = f"{trait}/model"
        # Ridge took its threshold off its own output.
        cut = float(arrays.pop(f"{own}/threshold_", 0))
        entry["params"].pop("threshold", None)
        arrays[f"{trait}/reference"] = arrays[f"{trait}/reference"] + cut
        slope, intercept = entry.pop("slope"), entry.pop("intercept")
        odds = [[0, 0], [intercept - slope * cut, slope]]
        entry["readout"] = {"cuts": [cut], "odds": odds, "line": (1, 0)}
        entry |= {"copies": 1, "classes": ["low", "high"]}
        if entry["model"] == "forest":
            arrays[f"{own}/value_"] = arrays.pop(f"{own}/share_") - 0.5
        if entry["model"] == "knn":
            arrays[f"{own}/weights_"] = np.abs(arrays[f"{own}/votes_"])
