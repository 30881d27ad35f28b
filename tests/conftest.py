import random

import numpy as np
import pytest
from hypothesis import settings

from sjade.running import base

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The longest tests start first, so that no core stands idle while the last one ends."""
    slow = {"test_browser.py", "test_notebooks.py", "test_shipped.py"}
    items.sort(key=lambda item: item.path.name not in slow)


@pytest.fixture(autouse=True)
def drawn_seeds(monkeypatch):
    """Runs with no seed still differ from each other, but no test passes or fails by luck."""
    monkeypatch.setattr(base, "randbits", random.Random(0).getrandbits)


class Recorder:
    """Wraps a function, and keeps every point that it is called with."""

    def __init__(self, function=lambda x: float(np.sum((x - 1) ** 2))):
        self.function, self.points = function, []

    def __call__(self, x):
        self.points.append(x.copy())
        return self.function(x)


@pytest.fixture(scope="session")
def recorder():
    return Recorder
