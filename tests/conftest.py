import os
from pathlib import Path

import pytest
from hypothesis import settings
from support import write_text_encoder
from threadpoolctl import threadpool_limits
from voxtraits.audio.store import AudioStore

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
threadpool_limits(1)


def pytest_collection_modifyitems(items):
    """The long runs of the workflow go first, so that no worker ends up alone with one."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("VOXTRAITS_DATA"):
        pytest.skip("VOXTRAITS_DATA, the folder of real corpora, is not set")
    return Path(os.environ["VOXTRAITS_DATA"]).absolute()


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """The config's key, with a tiny model as `words`."""
    return write_text_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def store(tmp_path):
    return AudioStore(tmp_path / "cache", 16000)
