"""A Hugging Face text encoder in PyTorch, with each layer averaged over a text's tokens."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoTokenizer

from voxtraits.devices import pick_device
from voxtraits.errors import InputError
from voxtraits.features.linear import speed_up
from voxtraits.features.loading import load_config, load_network, loading
from voxtraits.features.pretrained import TEXT_ENCODER, locate
from voxtraits.parallel import parallel_map

# Enough to use each weight many times, and few enough for the activations to stay in the cache.
BATCH_TOKENS = 512
# These only call their linear layers. Others may read the weights, and so need them as they are.
PLAIN_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert", "mpnet")

# A text's position, and some of its tokens.
Chunk = tuple[int, list[int]]


class TextNetwork:
    """Only chunks of one length pass together, so nothing is padded."""

    def __init__(
        self,
        model: str,
        revision: str | None,
        *,
        layers: int | None,
        tokens: int,
        precision: str,
        device: str,
    ) -> None:
        self.device = pick_device(device)
        folder = locate(model, revision, TEXT_ENCODER)[0]
        with loading(model, "text encoder like BERT"):
            config = load_config(folder)
            if config.is_encoder_decoder or hasattr(config, "conv_dim"):
                raise ValueError(f"it is a {config.model_type} model")
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.network = load_network(model, folder, config, layers).to(self.device)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError(f"The encoder '{model}' has no tokenizer. Save that beside it.")
        is_plain = config.model_type in PLAIN_FAMILIES
        used = speed_up(self.network, self.device, precision) if is_plain else "float32"
        if not is_plain and precision != "float32":
            _round_weights(self.network)
        self.runs_on = f"{self.device.type} in {used}"
        # The tokens that the model expects around a text.
        sample = self.tokenizer("a", return_special_tokens_mask=True)
        own = np.flatnonzero(np.logical_not(sample.special_tokens_mask))
        self._before, self._after = sample.input_ids[: own[0]], sample.input_ids[own[-1] + 1 :]
        self._room = min(tokens, self.tokenizer.model_max_length) - len(self._before + self._after)
        taps = range(config.num_hidden_layers + 1)
        self.names = [f"layer{i}_{unit}" for i in taps for unit in range(config.hidden_size)]

    def chunks(self, text: str) -> list[list[int]]:
        """All of the text's tokens, in the fewest chunks and of equal lengths."""
        tokens = self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids
        count = math.ceil(len(tokens) / self._room)
        return [own.tolist() for own in np.array_split(tokens, count)] if tokens else []

    def embed(self, texts: Sequence[str], threads: int) -> np.ndarray:
        by_length: dict[int, list[Chunk]] = defaultdict(list)
        for position, text in enumerate(texts):
            for tokens in self.chunks(text):
                by_length[len(tokens)].append((position, tokens))
        batches = []
        for length, own in sorted(by_length.items()):
            size = math.ceil(len(own) / math.ceil(len(own) * length / BATCH_TOKENS))
            batches += [own[first : first + size] for first in range(0, len(own), size)]
        sums, counts = np.zeros((len(texts), len(self.names))), np.zeros((len(texts), 1))
        found = parallel_map(self._sums, batches, threads=threads, title="words")
        for batch, rows in zip(batches, found, strict=True):
            for (position, tokens), row in zip(batch, rows, strict=True):
                sums[position] += row
                counts[position] += len(tokens)
        return sums / np.where(counts, counts, np.nan)

    @torch.inference_mode()
    def _sums(self, batch: list[Chunk]) -> np.ndarray:
        """Of each layer over a chunk's own tokens. Those around it would only encode its length."""
        ids = [[*self._before, *tokens, *self._after] for _, tokens in batch]
        output = self.network(torch.tensor(ids, device=self.device), output_hidden_states=True)
        own = slice(len(self._before), len(ids[0]) - len(self._after))
        sums = [layer[:, own].sum(dim=1) for layer in output.hidden_states]
        return torch.cat(sums, dim=1).cpu().numpy()


def _round_weights(network: torch.nn.Module) -> None:
    """So that a `precision` means the same weights in every family."""
    for layer in network.modules():
        if type(layer) is torch.nn.Linear:
            layer.bfloat16().float()
