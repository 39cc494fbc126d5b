import numpy as np
import pytest
import torch
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import make_task
from torch.nn.functional import softsign
from voxtraits.errors import InputError
from voxtraits.models.asymmetric_autoencoder import (
    AsymmetricAutoencoder,
    StackedAutoencoder,
    separation,
)
from voxtraits.models.autoencoder_layer import TARGET_SCALE, Layer
from voxtraits.models.cnn import Cnn
from voxtraits.models.training import hold_out

QUICK = {"epochs": 25, "learning_rate": 0.02}
NETWORKS = [
    AsymmetricAutoencoder((6, 3), **QUICK),
    StackedAutoencoder((6, 3), **QUICK),
    Cnn(**QUICK),
]


def planted(rows=400):
    """The class is in one weak direction, and three nuisance factors have most of the variance."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    x = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, 30)) + 0.5 * rng.normal(size=(rows, 30))
    x[:, 0] = 2 * y + 0.5 * rng.normal(size=rows)
    return x, y


@parametrize_with_checks(NETWORKS)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_j_of_a_case_worked_on_paper():
    # Class means (0, 0) and (4, 2). S_W = diag(1, 4), so J = (16 / 1 + 4 / 4) / 4.
    corners = np.array([[-1, -2], [-1, 2], [1, -2], [1, 2]])
    codes, y = np.vstack([corners, corners + np.array([4, 2])]), np.repeat([0, 1], 4)
    assert separation(codes, y, shrinkage=0) == pytest.approx(4.25)
    assert separation(codes, y, shrinkage=1) == pytest.approx(20 / 2.5 / 4)


@pytest.mark.parametrize("tied", [False, True])
def test_the_loss_is_the_mean_log_cosh(tied):
    layer = Layer(
        7, 3, tied=tied, label_weight=2.0, rng=np.random.default_rng(0), device=torch.device("cpu")
    )
    x = torch.randn(5, 7, generator=torch.Generator().manual_seed(0))
    dropped, labels = x * (x > -1), torch.tensor([0.5, -0.5, 0.5, 0.5, -0.5])
    encoder, code_bias, output_bias, label, label_bias, *decoder = layer.weights
    codes = softsign(dropped @ encoder + code_bias)
    rebuilt = softsign(codes @ (encoder if tied else decoder[0]).T + output_bias) - TARGET_SCALE * x
    labelled = softsign(codes @ label + label_bias) - labels
    loss = (rebuilt.cosh().log().sum() + 2 * labelled.cosh().log().sum()) / (5 * 9)
    torch.testing.assert_close(layer.loss(x, layer.encode(dropped), labels), loss)


def test_the_label_neuron_separates_better_and_transform_needs_no_labels():
    x, y = planted()
    models = (
        AsymmetricAutoencoder((3,), label_weight=10, **QUICK),
        StackedAutoencoder((3,), **QUICK),
    )
    asymmetric, plain = (
        separation(m.fit(x[:300], y[:300]).transform(x[300:]), y[300:]) for m in models
    )
    assert asymmetric > 3 * plain


def test_the_kept_epoch_has_the_best_j_after_the_warm_up():
    history = AsymmetricAutoencoder((3,), **QUICK).fit(*planted()).history()
    assert max(history[10:], key=lambda row: row["j"])["chosen"]


def test_validation_speakers_are_apart():
    task = make_task()
    rows = task.training_rows(task.target.label >= 0, None)
    held = hold_out(rows, 0)
    assert len(set(rows.speakers[held])) == 6
    assert not set(rows.speakers[held]) & set(rows.speakers[~held])


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        (AsymmetricAutoencoder((3,), learning_rate=1e4), "learning_rate"),
        (Cnn(learning_rate=1e4), "learning_rate"),
        (AsymmetricAutoencoder((10**7,)), "widths"),
    ],
)
def test_failures_name_the_setting(model, setting):
    with pytest.raises(InputError, match=setting):
        model.fit(*planted())
