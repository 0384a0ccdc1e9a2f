"""The machine: its instruction set, threads and memory."""

import functools
import math
import os
import platform

from fastseg import _core
from fastseg._arguments import integer

_ISAS = ("baseline", "avx2", "avx512")
_MAX_WORKERS = 1024
_CGROUPS = "/sys/fs/cgroup"


def _choose_isa() -> str:
    wanted = os.environ.get("FASTSEG_ISA", "").strip().lower() or _ISAS[-1]
    if wanted not in _ISAS:
        raise ValueError(f"FASTSEG_ISA is {wanted!r}; unset it or use one of {', '.join(_ISAS)}")
    level = min(_ISAS.index(wanted), _core.best_isa())
    _core.use_isa(level)
    return _ISAS[level]


ISA = _choose_isa()


def _read_system_file(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:  # noqa: PTH123 (pathlib is slow to import)
            return file.read()
    except OSError:
        return ""


def _of_cgroups(name: str) -> list[str]:
    """In version 2: the setting of the process's own group, and of each group above it."""
    group = _read_system_file("/proc/self/cgroup").partition("0::")[2].strip().split("/")
    folders = ("/".join(group[: depth + 1]) for depth in range(len(group)))
    return [_read_system_file(f"{_CGROUPS}{folder}/{name}") for folder in folders]


def _cgroup_quota() -> float:
    """The processors' worth of time that this process may use, or infinity."""
    limits = [
        [_read_system_file(f"{_CGROUPS}/cpu/cpu.cfs_{name}_us") for name in ("quota", "period")]
    ]
    limits += [limit.split() for limit in _of_cgroups("cpu.max")]
    stated = [limit for limit in limits if limit and limit[0].strip().isdigit()]
    return min((int(quota) / int(period) for quota, period in stated), default=math.inf)


@functools.cache
def default_workers() -> int:
    """The threads that a call uses unless it is given ``workers``."""
    if own := os.environ.get("FASTSEG_NUM_THREADS", "").strip():
        if not own.isdecimal() or int(own) == 0:
            raise ValueError(f"FASTSEG_NUM_THREADS is {own!r}; use a whole number of at least 1")
        return min(int(own), _MAX_WORKERS)
    shared = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if shared.isdecimal() and int(shared) > 0:
        return min(int(shared), _MAX_WORKERS)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(allowed or 1, _cgroup_quota()))


if hasattr(os, "register_at_fork"):  # A forked worker often narrows its own affinity.
    os.register_at_fork(after_in_child=default_workers.cache_clear)


def resolve_workers(workers: int | None) -> int:
    if workers is None:
        return default_workers()
    return integer("workers", workers, minimum=1, maximum=_MAX_WORKERS)


@functools.cache
def physical_memory() -> float:
    """The machine's, or less in a container."""
    if "SC_PHYS_PAGES" not in getattr(os, "sysconf_names", ()):
        return math.inf
    limits = [
        _read_system_file(f"{_CGROUPS}/memory/memory.limit_in_bytes"),
        *_of_cgroups("memory.max"),
    ]
    stated = [int(limit) for limit in limits if limit.strip().isdigit()]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *stated])


def require_memory(size: float) -> None:
    """Refuse a job that cannot fit. The system would grant its parts, and then kill the process."""
    if size > physical_memory():
        raise MemoryError(
            f"this job needs about {size / 1e9:.1f} GB, and the machine has "
            f"{physical_memory() / 1e9:.1f} GB"
        )


def _processor() -> str:
    for line in _read_system_file("/proc/cpuinfo").splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def get_config() -> dict[str, str | int]:
    """Return what :func:`show_config` prints."""
    return {
        "version": _core.VERSION,
        "processor": _processor(),
        "instruction set": ISA,
        "available instruction sets": ", ".join(_ISAS[: _core.best_isa() + 1]),
        "threads": default_workers(),
    }


def show_config() -> None:
    """Print the version, the processor, the instruction set in use and the default threads."""
    print("fastseg")
    for name, value in get_config().items():
        print(f"  {name}: {value}")
