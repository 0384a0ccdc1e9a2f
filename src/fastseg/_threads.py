"""Python's own locks, made safe for a `fork` while another thread is inside a call."""

import os
import threading
import weakref

# Held around a late import. A child would wait for ever on a module that was half imported.
IMPORTING = threading.RLock()


class Lock:
    """It is free in a forked child, where the call that held it counts as interrupted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        _LOCKS.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()


_LOCKS: weakref.WeakSet[Lock] = weakref.WeakSet()


def _start_child() -> None:
    IMPORTING.release()
    for lock in _LOCKS:
        lock._lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=IMPORTING.acquire, after_in_parent=IMPORTING.release, after_in_child=_start_child
    )
