"""TRILLsson (Shor and Venugopalan 2022), from a TensorFlow SavedModel that the user has."""

import numpy as np

from voxtraits.errors import InputError
from voxtraits.features.pretrained import RATE, Pretrained, in_chunks, locate


class Trillsson(Pretrained):
    name = "trillsson"
    width = 1024
    environment = "trillsson"
    description = "TRILLsson embeddings"

    def __init__(self, model: str, revision: str | None = None) -> None:
        folder = locate(model, revision)[0]
        try:
            import tensorflow

            self.network = tensorflow.saved_model.load(str(folder))
        except ImportError as error:
            raise InputError(
                "trillsson needs TensorFlow. In the checkout, run: pip install '.[trillsson]'"
            ) from error
        except OSError as error:
            raise InputError(f"{model} is not a SavedModel folder: {error}") from error
        self.names = [f"unit{i}" for i in range(len(self._embed(np.zeros(RATE, np.float32))))]

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        return np.mean([self._embed(chunk) for chunk in in_chunks(samples, rate)], axis=0)

    def _embed(self, samples: np.ndarray) -> np.ndarray:
        return np.asarray(self.network(samples[None])["embedding"][0])
