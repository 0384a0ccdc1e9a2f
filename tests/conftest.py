import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from fastseg.benchmark.scene import generate_scene

_patient = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **_patient)
settings.register_profile("brief", max_examples=20, derandomize=True, **_patient)
settings.register_profile("long", max_examples=3000, **_patient)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def photo():
    """Large enough to span several tiles in every kernel."""
    scene = generate_scene(0.12)
    scene.flags.writeable = False
    return scene


@pytest.fixture
def step():
    image = np.zeros((16, 16), np.uint8)
    image[:, 8:] = 200
    return image


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("FASTSEG_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FASTSEG_DATA does not name a folder")
    return Path(folder)
