"""The auto-encoder's first layer against a plain PyTorch loop, and the cost of augmenting.

Both loops have the same standardised inputs, optimiser and batches.
"""

import tracemalloc

import numpy as np
import soundfile
import soxr
import torch
from common import cpu_seconds, spc_files, workspace
from threadpoolctl import threadpool_limits
from torch import nn
from voxtraits.audio.augment import augment
from voxtraits.audio.copies import Copies
from voxtraits.audio.store import AudioStore
from voxtraits.config.audio import AugmentSizes
from voxtraits.features.extract import extract_vectors
from voxtraits.features.recipe import Recipe
from voxtraits.models.asymmetric_autoencoder import AsymmetricGrid
from voxtraits.models.autoencoder_layer import TARGET_SCALE, Layer
from voxtraits.models.training import batches
from voxtraits.plugins import FEATURE_SET, find

EPOCHS, INPUTS, WIDTH = 10, 6373, 250
GRID = {key: values[0] for key, values in AsymmetricGrid().model_dump().items()}

threadpool_limits(1)
torch.set_num_threads(1)
torch.manual_seed(0)
factors = torch.randn(1500, 40)
x = (factors @ torch.randn(40, INPUTS) / 40**0.5 + torch.randn(1500, INPUTS)) / 2**0.5
y = (factors[:, 0] > 0).float() - 0.5


def ours():
    layer = Layer(
        INPUTS,
        WIDTH,
        tied=False,
        label_weight=GRID["label_weight"],
        rng=np.random.default_rng(0),
        device=x.device,
    )
    layer.prepare(GRID["learning_rate"], GRID["batch_size"], GRID["dropout"], 1200)
    for _ in range(EPOCHS):
        layer.train_epoch(x[:1200], y[:1200])
        loss, _ = layer.validate(x[1200:], y[1200:])
    return loss


def plain():
    network = nn.Sequential(
        nn.Dropout(GRID["dropout"]),
        nn.Linear(INPUTS, WIDTH),
        nn.Softsign(),
        nn.Linear(WIDTH, INPUTS + 1),
        nn.Softsign(),
    )
    for linear in (network[1], network[3]):
        nn.init.xavier_uniform_(linear.weight)
    weights = torch.cat([torch.ones(INPUTS), torch.tensor([GRID["label_weight"]])])
    optimiser = torch.optim.Adam(network.parameters(), GRID["learning_rate"], fused=True)
    rng = np.random.default_rng(0)

    def loss_of(rows, labels):
        error = network(rows) - torch.cat([TARGET_SCALE * rows, labels[:, None]], dim=1)
        return (torch.log(torch.cosh(error)) @ weights).mean() / weights.sum()

    for _ in range(EPOCHS):
        network.train()
        for batch in batches(x[:1200], GRID["batch_size"], rng):
            optimiser.zero_grad()
            loss_of(x[batch], y[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            network.eval()
            loss = loss_of(x[1200:], y[1200:]).item()
    return loss


torch.optim.Adam([torch.zeros(1)])  # The first optimiser imports much, and neither side should pay.
(fast, fast_loss), (slow, slow_loss) = cpu_seconds(ours), cpu_seconds(plain)
print(f"Training: {fast:.1f} s against {slow:.1f} s, {slow / fast:.1f} times as fast")
print(f"Validation loss: {fast_loss:.5f} against {slow_loss:.5f}")

clip = soxr.resample(*soundfile.read(spc_files()[0], dtype="float32"), 16000)
recipe, rng = Recipe(find("compare", FEATURE_SET)), np.random.default_rng(0)
extraction = cpu_seconds(recipe.extractor, clip, 16000)[0]
for method in ("time_warp", "time_mask", "frequency_mask"):
    seconds = cpu_seconds(augment, clip, 16000, method, AugmentSizes(), rng)[0]
    print(f"{method}: {seconds / extraction:.2f} of the cost of ComParE")

store = AudioStore(workspace("copies"), 16000)
for count in (2, 20):
    tracemalloc.start()
    extract_vectors(
        recipe,
        store,
        [store.save(clip)],
        copies=Copies("time_warp", AugmentSizes(copies=count), count),
    )
    print(f"{count} copies: peak of {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB in arrays")
    tracemalloc.stop()
