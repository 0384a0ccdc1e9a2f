import pytest

dask = pytest.importorskip("dask")


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """Tiny tasks run quickest in this thread."""
    with dask.config.set(scheduler="synchronous"):
        yield
