"""Another library's way to do a case."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Peer(NamedTuple):
    name: str
    call: Callable[[Any], Any]
    # Takes the input, our result and the peer's.
    agrees: Callable[[Any, Any, Any], bool]
    # Turns the case's input into the peer's, outside the timing.
    convert: Callable[[Any], Any] = lambda data: data
    threaded: bool = False
