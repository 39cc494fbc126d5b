"""A Hugging Face speech encoder in PyTorch, with each layer averaged over the real frames."""

import threading
from pickle import UnpicklingError

import numpy as np
import torch
from safetensors import SafetensorError
from torch.nn.functional import gelu
from transformers import AutoConfig, AutoFeatureExtractor, AutoModel, logging

from voxtraits.errors import InputError
from voxtraits.features.linear import use_onednn
from voxtraits.features.pretrained import RATE, check_loaded, locate

FAMILIES = ("whisper", "wav2vec2", "hubert", "wavlm")
UNUSED_WEIGHTS = ("decoder.", "masked_spec_embed")


class _Enough(Exception):
    """The last wanted value is pooled, so the rest of the network need not run."""


class Network:
    """Clips pass one at a time, so no padding or neighbour can change an embedding.

    `pool` is ``feed_forward`` for each layer's inner units after their activation, or
    ``hidden`` for the first layer's input and each layer's output.
    """

    def __init__(self, model: str, revision: str | None, layers: int | None, pool: str) -> None:
        folder = locate(model, revision)[0]
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if config.model_type not in FAMILIES:
                raise ValueError(f"it is a {config.model_type} model. For text, add 'reads: text'")
            self.frontend = AutoFeatureExtractor.from_pretrained(folder, trust_remote_code=False)
            network, loading = AutoModel.from_pretrained(
                folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
            raise InputError(
                f"'{model}' is no encoder of {', '.join(FAMILIES)}: {error}"
            ) from error
        check_loaded(
            model, [k for k in loading["missing_keys"] if not k.startswith(UNUSED_WEIGHTS)]
        )
        # Clips run in parallel instead. Sums then have one order, whatever the number of cores.
        torch.set_num_threads(1)
        torch.backends.cudnn.allow_tf32 = False
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.is_whisper = config.model_type == "whisper"
        self.network = (network.encoder if self.is_whisper else network).eval().to(self.device)
        if self.is_whisper:
            use_onednn(self.network)
        self._local = threading.local()
        blocks = list(network.encoder.layers[:layers])
        if pool == "hidden":
            self._taps, first, width = len(blocks) + 1, 0, config.hidden_size
            blocks[0].register_forward_pre_hook(lambda _, inputs: self._pool(inputs[0]))
            if self.is_whisper:
                # Only the mean of the last block's output is used, and that block ends in a
                # linear layer and a sum. So the mean can be taken before them.
                blocks[-1].fc2.register_forward_pre_hook(
                    lambda _, inputs: inputs[0].mean(dim=1, keepdim=True)
                )
            for block in blocks:
                block.register_forward_hook(
                    lambda _, __, out: self._pool(out[0] if isinstance(out, tuple) else out)
                )
        else:
            outputs = [b.fc2 if self.is_whisper else b.feed_forward.output_dense for b in blocks]
            self._taps, first, width = len(blocks), 1, outputs[0].in_features
            for linear in outputs:
                linear.register_forward_pre_hook(lambda _, inputs: self._pool(inputs[0]))
        self.names = [
            f"layer{first + i}_{unit}" for i in range(self._taps) for unit in range(width)
        ]

    def _pool(self, frames: torch.Tensor) -> None:
        self._local.means.append(frames[0].mean(dim=0))
        if len(self._local.means) == self._taps:
            raise _Enough

    @torch.inference_mode()
    def embed(self, samples: np.ndarray) -> np.ndarray:
        inputs = self.frontend(samples, sampling_rate=RATE, padding="longest", return_tensors="pt")
        self._local.means = []
        try:
            if self.is_whisper:
                self._run_whisper(inputs.input_features.to(self.device))
            else:
                self.network(inputs.input_values.to(self.device))
        except _Enough:
            pass
        return torch.cat(self._local.means).cpu().numpy()

    def _run_whisper(self, mel: torch.Tensor) -> None:
        """Whisper's own forward pass insists on 30 s."""
        hidden = gelu(self.network.conv2(gelu(self.network.conv1(mel)))).transpose(1, 2)
        hidden = hidden.contiguous() + self.network.embed_positions.weight[: hidden.shape[1]]
        for layer in self.network.layers:
            hidden = layer(hidden, None)
