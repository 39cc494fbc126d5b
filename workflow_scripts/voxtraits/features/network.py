"""A Hugging Face speech encoder in PyTorch, with each layer averaged over the real frames."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu
from transformers import AttentionInterface, AutoFeatureExtractor

from voxtraits.devices import pick_device
from voxtraits.features.linear import speed_up
from voxtraits.features.loading import load_config, load_network, loading
from voxtraits.features.pretrained import RATE, locate

# By family, the linear layer that reads a block's feed-forward units.
FEED_FORWARD = {
    "whisper": "fc2",
    "wav2vec2": "feed_forward.output_dense",
    "hubert": "feed_forward.output_dense",
    "wavlm": "feed_forward.output_dense",
    "wav2vec2-bert": "ffn2.output_dense",
}
CPU_BATCH_SECONDS, GPU_BATCH_SECONDS = 10, 160


class _Enough(Exception):
    """The last wanted value is pooled, so the rest of the network need not run."""


class Network:
    """Only sounds of one length pass together, so no padding can change an embedding.

    `pool` is ``feed_forward`` for each layer's inner units after their activation, or
    ``hidden`` for the first layer's input and each layer's output.
    The first `units` of each are kept.
    """

    def __init__(
        self,
        model: str,
        revision: str | None,
        *,
        layers: int | None,
        pool: str,
        units: int | None,
        precision: str,
        device: str,
    ) -> None:
        self.device = pick_device(device)
        self.frontend, network = _load(model, revision, layers)
        self.batch_seconds = CPU_BATCH_SECONDS if self.device.type == "cpu" else GPU_BATCH_SECONDS
        family, blocks = network.config.model_type, network.encoder.layers
        self.is_whisper = family == "whisper"
        self.network = (network.encoder if self.is_whisper else network).to(self.device)
        inner = blocks[0].get_submodule(FEED_FORWARD[family]).in_features
        # WavLM's attention reads its layers' weights, and so needs them as they are.
        quick = nn.ModuleList(own.feed_forward for own in blocks) if family == "wavlm" else blocks
        used = speed_up(quick, self.device, precision)
        if self.is_whisper and used == "bfloat16":
            AttentionInterface.register("in_bfloat16", _attend)
            network.set_attn_implementation("in_bfloat16")
        self.runs_on = f"{self.device.type} in {used}"

        self._local = threading.local()
        if pool == "hidden":
            self._taps, first, width = len(blocks) + 1, 0, network.config.hidden_size
            blocks[0].register_forward_pre_hook(self._pool_input)
            for block in blocks:
                block.register_forward_hook(self._pool_output)
        else:
            self._taps, first, width = len(blocks), 1, inner
            for block in blocks:
                reader = block.get_submodule(FEED_FORWARD[family])
                reader.register_forward_pre_hook(self._pool_input)
        self._units = min(units or width, width)
        self.names = [
            f"layer{first + i}_{unit}" for i in range(self._taps) for unit in range(self._units)
        ]

    def embed(self, sounds: Sequence[np.ndarray]) -> np.ndarray:
        """A row for each."""
        by_length = defaultdict(list)
        for position, samples in enumerate(sounds):
            by_length[len(samples)].append(position)
        rows = np.empty((len(sounds), len(self.names)), np.float32)
        for length, positions in by_length.items():
            size = max(self.batch_seconds * RATE // length, 1)
            for first in range(0, len(positions), size):
                batch = positions[first : first + size]
                rows[batch] = self._embed_equal([sounds[position] for position in batch])
        return rows

    @torch.inference_mode()
    def _embed_equal(self, sounds: list[np.ndarray]) -> np.ndarray:
        inputs = self.frontend(
            sounds,
            sampling_rate=RATE,
            padding="longest",
            pad_to_multiple_of=None,
            return_tensors="pt",
        )[self.frontend.model_input_names[0]]
        self._local.means = []
        with suppress(_Enough):
            (self._run_whisper if self.is_whisper else self.network)(inputs.to(self.device))
        return torch.cat(self._local.means, dim=1).cpu().numpy()

    def _run_whisper(self, mel: Tensor) -> None:
        """Whisper's own forward pass insists on 30 s."""
        hidden = gelu(self.network.conv2(gelu(self.network.conv1(mel)))).transpose(1, 2)
        hidden = hidden.contiguous() + self.network.embed_positions.weight[: hidden.shape[1]]
        for layer in self.network.layers:
            hidden = layer(hidden, None)

    def _pool_input(self, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        self._pool(inputs[0])

    def _pool_output(self, _: nn.Module, __: Any, output: Any) -> None:
        self._pool(output[0] if isinstance(output, tuple) else output)

    def _pool(self, frames: Tensor) -> None:
        self._local.means.append(frames[..., : self._units].mean(dim=1))
        if len(self._local.means) == self._taps:
            raise _Enough


def _attend(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, __: None, *, scaling: float, **___: Any
) -> tuple[Tensor, None]:
    """For a few hundred frames, this takes a third of the time of PyTorch's fused attention."""
    weights = ((scaling * query).bfloat16() @ key.bfloat16().mT).softmax(dim=-1)
    return (weights @ value.bfloat16()).transpose(1, 2).float(), None


def _load(model: str, revision: str | None, layers: int | None) -> tuple[Any, Any]:
    """The front end and the network."""
    folder = locate(model, revision)[0]
    with loading(model, f"encoder of {', '.join(FEED_FORWARD)}"):
        config = load_config(folder)
        if config.model_type not in FEED_FORWARD:
            raise ValueError(f"it is a {config.model_type} model. For text, add 'reads: text'")
        config.decoder_layers = 0
        frontend = AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False)
        return frontend, load_network(model, folder, config, layers)
