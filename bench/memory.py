"""The peak memory of a call, on Linux with glibc."""

import ctypes
import math
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _status_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_bytes(call: Callable[[], Any]) -> float:
    """How far resident memory rises during the call, its result included; NaN on other systems."""
    if sys.platform != "linux":
        return math.nan
    ctypes.CDLL(None).malloc_trim(0)  # Or the call would reuse freed memory that is still resident.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = _status_bytes("VmRSS")
    result = call()
    peak = _status_bytes("VmHWM")
    del result
    return peak - before
