"""A 1-D convolutional network over the feature vector, a baseline of Zaferani et al. 2021."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from voxtraits.citations import ZAFERANI_2021
from voxtraits.devices import pick_device
from voxtraits.memory import require_memory
from voxtraits.models.base import Model, Rows, class_weights
from voxtraits.models.training import EarlyStopping, NetworkGrid, batches, hold_out, tensor

CHUNK_ROWS = 512


class Cnn(Model):
    """Two strided convolutions with batch normalisation and dropout, then one dense neuron."""

    name = "cnn"
    Options = NetworkGrid
    description = "a 1-D convolutional network"
    citation = ZAFERANI_2021
    is_network = True
    offers = ("epochs",)
    state = ("weights_",)
    clip_sd = 4.0

    def __init__(
        self,
        epochs: int = 500,
        patience: int = 5,
        learning_rate: float = 0.0003,
        batch_size: int = 64,
        dropout: float = 0.2,
        balanced: bool = True,
        random_state: int = 0,
        device: str = "auto",
    ) -> None:
        self.epochs = epochs
        self.patience = patience
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.dropout = dropout
        self.balanced = balanced
        self.random_state = random_state
        self.device = device

    def history(self) -> list[dict[str, Any]]:
        return self.history_

    def _network(self, inputs: int) -> nn.Sequential:
        layers: list[nn.Module] = [nn.Unflatten(1, (1, inputs))]
        for before, after in ((1, 8), (8, 16)):
            convolution = nn.Conv1d(before, after, kernel_size=9, stride=4, padding=4)
            layers += [convolution, nn.BatchNorm1d(after), nn.ReLU(), nn.Dropout(self.dropout)]
            inputs = (inputs + 3) // 4
        return nn.Sequential(*layers, nn.Flatten(), nn.Linear(16 * inputs, 1))

    def learn(self, train: Rows) -> None:
        require_memory(12 * train.x.size, "The network", "augment.copies")
        held, rng = hold_out(train, self.random_state), np.random.default_rng(self.random_state)
        device = pick_device(self.device)
        weights = class_weights(train.labels, self.balanced)[train.labels]
        columns = (train.x, train.labels, weights)
        x, y, weight = (tensor(own[~held], device) for own in columns)
        x_held, y_held, weight_held = (tensor(own[held], device) for own in columns)

        def validate() -> float:
            logits = _logits(network, x_held)
            return float(binary_cross_entropy_with_logits(logits, y_held, weight_held))

        # Of the GPUs' generators, only that of one in use is touched.
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            torch.manual_seed(self.random_state)
            network = self._network(x.shape[1]).to(device)
            optimiser = torch.optim.Adam(network.parameters(), self.learning_rate, fused=True)
            stopping, losses = EarlyStopping(validate(), self.patience), list[float]()
            while len(losses) < self.epochs and not stopping.exhausted:
                network.train()
                for batch in batches(x, self.batch_size, rng):
                    optimiser.zero_grad()
                    logits = network(x[batch])[:, 0]
                    loss = binary_cross_entropy_with_logits(logits, y[batch], weight[batch])
                    torch.autograd.backward(loss)
                    optimiser.step()
                losses.append(validate())
                if stopping.improves(losses[-1]):
                    state = [value.flatten().float() for value in network.state_dict().values()]
                    self.weights_ = torch.cat(state).cpu().numpy()
        stopping.check()
        place = {"device": device.type, "depth": 1}
        self.history_ = [
            place | {"epoch": epoch, "loss": loss, "chosen": loss == stopping.best}
            for epoch, loss in enumerate(losses, start=1)
        ]

    def margin(self, x: np.ndarray) -> np.ndarray:
        with torch.random.fork_rng([]):
            network = self._network(x.shape[1])
        state = list(network.state_dict().values())
        saved = torch.tensor(self.weights_).split([value.numel() for value in state])
        for value, part in zip(state, saved, strict=True):
            value.copy_(part.view_as(value))
        # On the CPU and in double precision, a row's score does not depend on the rows beside it.
        return _logits(network.double(), tensor(x, torch.device("cpu")).double()).numpy()


@torch.no_grad()
def _logits(network: nn.Module, rows: torch.Tensor) -> torch.Tensor:
    network.eval()
    return torch.cat([network(chunk)[:, 0] for chunk in rows.split(CHUNK_ROWS)])
