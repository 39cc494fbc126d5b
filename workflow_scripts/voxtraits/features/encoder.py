"""The feature sets named under ``encoders:``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from voxtraits.citations import RADFORD_2022
from voxtraits.features.pretrained import Pretrained, in_chunks

CLIPS_ON_A_GPU = 16
CITATIONS = {
    "whisper": RADFORD_2022,
    "wavlm": "Chen, S. et al. (2021). WavLM: large-scale self-supervised pre-training for full "
    "stack speech processing. arXiv:2110.13900.",
    "hubert": "Hsu, W.-N. et al. (2021). HuBERT: self-supervised speech representation learning "
    "by masked prediction of hidden units. arXiv:2106.07447.",
    "w2v-bert": "Seamless Communication et al. (2023). Seamless: multilingual expressive and "
    "streaming speech translation. arXiv:2312.05187.",
    "wav2vec2": "Baevski, A. et al. (2020). wav2vec 2.0: a framework for self-supervised learning "
    "of speech representations. arXiv:2006.11477.",
}


class Encoder(Pretrained):
    name = "encoder"
    width = 25_000
    citations = CITATIONS
    imports = ("voxtraits.features.network", "transformers.models.whisper.modeling_whisper")

    def __init__(
        self,
        model: str,
        revision: str | None = None,
        layers: int | None = None,
        pool: str = "hidden",
        units: int | None = None,
        window_seconds: float | None = None,
        precision: str = "float32",
        device: str = "auto",
    ) -> None:
        # PyTorch takes seconds to import, and planning a run needs only what is declared here.
        from voxtraits.features.network import Network

        self.network = Network(
            model,
            revision,
            layers=layers,
            pool=pool,
            units=units,
            precision=precision,
            device=device,
        )
        self.names, self.runs_on = self.network.names, self.network.runs_on
        # On a CPU only a clip's own windows pass together, so not a bit depends on other clips.
        self.clips_at_once = 1 if self.network.device.type == "cpu" else CLIPS_ON_A_GPU
        self.window_seconds = window_seconds

    def __call__(self, samples: np.ndarray, rate: int) -> np.ndarray:
        return self.of_clips([samples], rate)[0]

    def of_clips(self, clips: Sequence[np.ndarray], rate: int) -> list[np.ndarray]:
        chunks = [in_chunks(samples, rate, self.window_seconds) for samples in clips]
        rows = self.network.embed([chunk for own in chunks for chunk in own])
        ends = np.cumsum([len(own) for own in chunks])
        return [own.mean(axis=0) for own in np.split(rows, ends[:-1])]

    @classmethod
    def describe(cls, options: Mapping[str, Any]) -> str:
        layers = f"the first {options['layers']} layers" if options["layers"] else "every layer"
        units = "feed-forward units" if options["pool"] == "feed_forward" else "hidden states"
        kept = f" (up to {options['units']:,} from each layer)" if options.get("units") else ""
        revision = options["revision"][:7]
        seconds = options["window_seconds"]
        span = f", in windows of {seconds:g} s" if seconds else ""
        model = f"{options['model']} (revision {revision})"
        return f"time-averaged {units}{kept} of {layers} of {model}{span}"
