"""A speech or text encoder's files as a PyTorch network. No code among them is run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, logging

from voxtraits.errors import InputError
from voxtraits.features.pretrained import check_loaded

UNUSED_WEIGHTS = ("decoder.", "masked_spec_embed", "pooler.")


@contextmanager
def loading(model: str, kind: str) -> Iterator[None]:
    """Quietly, and with one message for whatever shows that the model is not of this `kind`."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
        raise InputError(f"'{model}' is no {kind}: {error}") from error


def load_config(folder: Path) -> Any:
    return AutoConfig.from_pretrained(folder, trust_remote_code=False)


def load_network(model: str, folder: Path, config: Any, layers: int | None) -> Any:
    """Without any layer that is not going to run."""
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    network, report = AutoModel.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
    )
    check_loaded(model, [k for k in report["missing_keys"] if not k.startswith(UNUSED_WEIGHTS)])
    # Inputs run in parallel instead. Sums then have one order, whatever the number of cores.
    torch.set_num_threads(1)
    return network.eval()
