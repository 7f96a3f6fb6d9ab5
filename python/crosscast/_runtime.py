"""The process's runtime, which starts when it is first needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

from . import _core, _discovery, _nvrtc

_runtimes: dict[str, _core.Runtime] = {}
#: The distributions' plugins in the current runtime, but for those whose failure has been logged.
_discovered: set[str] = set()
_during_discovery: ContextVar[Callable[[], _core.Runtime] | None] = ContextVar(
    "during_discovery", default=None
)


def _start(config: _core.Config) -> _core.Runtime:
    _nvrtc.announce_prefixes()
    # For the modules of plugins, if they use Crosscast while they are imported.
    token = _during_discovery.set(cache(lambda: _core.Runtime(_core.Config.from_json("{}"))))
    try:
        plugins = dict(_discovery.offered_plugins(config.wants))
    finally:
        _during_discovery.reset(token)
    for name, file in plugins.items():
        config.offer(name, file)
    started = _core.Runtime(config)
    _discovered.clear()
    _discovered.update(plugins)
    return started


def runtime() -> _core.Runtime:
    if current := _runtimes.get("current"):
        return current
    if provisional := _during_discovery.get():
        return provisional()
    # Of two threads that come first, setdefault lets only one win.
    return _runtimes.setdefault("current", _start(_core.Config.from_environment()))


def warn_of_failed_plugins() -> None:
    """For after a search of all backends, from which a broken one would just be missing."""
    for name, reason in backend_failures().items():
        if name in _discovered:
            _discovered.discard(name)
            _discovery.warn(f"the Crosscast plugin {name} did not start: {reason}")


def configure(config: str | os.PathLike[str] | Mapping[str, Any] | None = None) -> None:
    """Chooses the backends from now on: by a config file, or by a dict with the same keys.

    Relative paths in a dict are an error. With None, $CROSSCAST_CONFIG or the defaults apply.
    Arrays that exist keep the backends that they were made with.
    """
    if config is None:
        settings = _core.Config.from_environment()
    elif isinstance(config, Mapping):
        import json

        settings = _core.Config.from_json(json.dumps(config, default=os.fspath))
    else:
        settings = _core.Config.from_file(os.fspath(config))
    _runtimes["current"] = _start(settings)


class Device(str):
    """A device's name, such as "cuda:0", with what is known of the device."""

    #: What `device=` takes.
    name: str
    #: The plugin that offers it, such as "cuda".
    backend: str
    #: For people, such as "NVIDIA H100 PCIe".
    description: str
    #: Such as "simd=avx2" or "reproducible_math".
    features: list[str]
    #: In bytes, or 0 if it is unknown.
    memory: int
    #: Whether it is hardware apart from the CPU, which "auto" may pick.
    is_accelerator: bool
    #: Those that its plugin brings. The CPU also has those of plugins with no device.
    dtypes: list[str]
    #: The names that `Kernel` takes for this device.
    kernels: list[str]


def devices() -> list[Device]:
    """Starts every backend, and lists the devices of those that run."""
    found = []
    for facts in runtime().devices():
        found.append(Device(facts["name"]))
        vars(found[-1]).update(facts)
    warn_of_failed_plugins()
    return found


def default_device() -> str:
    """The device that $CROSSCAST_DEVICE or the config names, or else "cpu"."""
    return runtime().default_device()


def device_or_default(device: object) -> str:
    return str(device or runtime().default_device())


def backend_failures() -> dict[str, str]:
    """For each backend that was needed and did not start, the reason."""
    return runtime().failures()


def release_idle_memory() -> None:
    """Gives back the memory that devices keep for later arrays, for other libraries to use.

    Arrays that exist are not affected.
    """
    if current := _runtimes.get("current"):
        current.release_idle_memory()


class Counters(NamedTuple):
    """What `counters` gives."""

    #: Written by copy kernels, on the host or on a device.
    bytes_copied: int
    #: From the host to devices.
    bytes_uploaded: int
    #: From devices to the host.
    bytes_downloaded: int
    #: Copies that went through staging chunks, and computations that a device left to the CPU.
    staged_routes: int
    #: Runs of a compiler, without what the kernel cache had.
    kernels_compiled: int


def counters() -> Counters:
    """What the runtime has done so far, by which to find a slow path."""
    return Counters(*runtime().counters())
