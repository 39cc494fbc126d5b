"""Predict Big Five personality traits from speech."""

from __future__ import annotations

from typing import TYPE_CHECKING

from voxtraits.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    from voxtraits.deploy.predictor import Predictor

__all__ = ["InputError", "load_model"]
__version__ = "0.1.0"


def load_model(folder: str | Path) -> Predictor:
    """Open a saved model, such as ``results/study/model``."""
    from voxtraits.deploy.predictor import Predictor

    return Predictor(folder)
