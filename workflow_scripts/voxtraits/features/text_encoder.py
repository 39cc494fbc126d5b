"""`words`, and the other feature sets under ``encoders:`` that read text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from voxtraits.features.base import TextExtractor
from voxtraits.features.pretrained import TEXT_ENCODER, Pretrained

if TYPE_CHECKING:
    from voxtraits.text.passages import Passage

# Sentence encoders are trained on up to so many, and attention costs less in short chunks.
CHUNK_TOKENS = 128
CITATIONS = {
    "sentence-transformers/": "Reimers, N. and Gurevych, I. (2019). Sentence-BERT: sentence "
    "embeddings using Siamese BERT-networks. arXiv:1908.10084.",
    "/roberta": "Liu, Y. et al. (2019). RoBERTa: a robustly optimized BERT pretraining approach. "
    "arXiv:1907.11692.",
}


class TextEncoder(TextExtractor, Pretrained):
    name = "text_encoder"
    role = TEXT_ENCODER
    citations = CITATIONS
    imports = ("voxtraits.features.text_network",)

    def __init__(
        self,
        model: str,
        revision: str | None = None,
        layers: int | None = None,
        precision: str = "float32",
        device: str = "auto",
    ) -> None:
        # PyTorch takes seconds to import, and planning a run needs only what is declared here.
        from voxtraits.features.text_network import TextNetwork

        self.network = TextNetwork(
            model, revision, layers=layers, tokens=CHUNK_TOKENS, precision=precision, device=device
        )
        self.names, self.runs_on = self.network.names, self.network.runs_on

    def of_passages(self, passages: Sequence["Passage"], threads: int) -> np.ndarray:
        return self.network.embed([passage.text for passage in passages], threads)

    @staticmethod
    def reads(passage: "Passage") -> object:
        return passage.text

    @classmethod
    def describe(cls, options: Mapping[str, Any]) -> str:
        layers = f"the first {options['layers']} layers" if options["layers"] else "every layer"
        return (
            f"the hidden states of {layers} of {options['model']} (revision "
            f"{options['revision'][:7]}), averaged over a whole transcript's tokens, which it read "
            f"in equal chunks of up to {CHUNK_TOKENS}"
        )
