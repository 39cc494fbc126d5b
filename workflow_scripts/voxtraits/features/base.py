"""What every feature set offers."""

from abc import ABC, abstractmethod

import numpy as np


class Extractor(ABC):
    """Turns one clip into one vector, whatever other clips there are. Missing values are NaN."""

    names: list[str]

    @abstractmethod
    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray: ...
