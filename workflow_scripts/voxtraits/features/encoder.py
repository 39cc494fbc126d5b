"""The feature sets named under ``encoders:``."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from voxtraits.citations import RADFORD_2022
from voxtraits.features.pretrained import Pretrained, embed_in_chunks

# By a part of the model's name.
CITATIONS = {
    "whisper": RADFORD_2022,
    "wavlm": "Chen, S. et al. (2021). WavLM: large-scale self-supervised pre-training for full "
    "stack speech processing. arXiv:2110.13900.",
    "hubert": "Hsu, W.-N. et al. (2021). HuBERT: self-supervised speech representation learning "
    "by masked prediction of hidden units. arXiv:2106.07447.",
    "wav2vec2": "Baevski, A. et al. (2020). wav2vec 2.0: a framework for self-supervised learning "
    "of speech representations. arXiv:2006.11477.",
}


class Encoder(Pretrained):
    name = "encoder"

    def __init__(
        self,
        model: str,
        revision: str | None = None,
        layers: int | None = None,
        pool: str = "hidden",
        window_seconds: float | None = None,
    ) -> None:
        # PyTorch takes seconds to import, and planning a run needs only what is declared here.
        from voxtraits.features.network import Network

        self.network = Network(model, revision, layers, pool)
        self.names, self.window_seconds = self.network.names, window_seconds

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        return embed_in_chunks(self.network.embed, samples, rate, self.window_seconds)

    @classmethod
    def describe(cls, options: Mapping[str, Any]) -> str:
        layers = f"the first {options['layers']} layers" if options["layers"] else "every layer"
        units = "feed-forward units" if options["pool"] == "feed_forward" else "hidden states"
        revision = options["revision"][:7]
        seconds = options["window_seconds"]
        span = f", in windows of {seconds:g} s" if seconds else ""
        return (
            f"time-averaged {units} of {layers} of {options['model']} (revision {revision}){span}"
        )

    @classmethod
    def cite(cls, options: Mapping[str, Any]) -> str:
        name = str(options["model"]).lower()
        return next((text for family, text in CITATIONS.items() if family in name), "")
