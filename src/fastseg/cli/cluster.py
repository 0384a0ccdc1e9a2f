"""Work on a Dask cluster, whose workers see the same files."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_TIMEOUT = 10  # Seconds.


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client, on which Dask then computes; or None."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError('--scheduler needs Dask: pip install "dask[distributed]"') from error
    with Client(address, timeout=_TIMEOUT) as client:
        yield client


def on_workers(client: Any, function: Callable[[Any], Any], items: list[Any]) -> Iterator[Any]:
    futures = [client.submit(functools.partial(function, item), pure=False) for item in items]
    return (future.result() for future in futures)


def limit_local_threads(count: int) -> None:
    from fastseg._lazy import dask

    dask.config.set(num_workers=count)
