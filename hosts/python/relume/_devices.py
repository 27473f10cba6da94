import os
from functools import cache
from typing import NamedTuple

from . import _native


class Device(NamedTuple):
    id: str  # as `device=` takes it
    name: str
    is_gpu: bool
    unusable: str  # why it cannot be opened; empty if it can


def devices() -> list[Device]:
    """Every device that relume finds, the processor included."""
    return [Device(each.id, each.name, each.is_gpu, each.unusable) for each in _native.list_devices()]


@cache
def open_device(name: str) -> _native.Device:
    """Kept open, since opening a GPU takes as long as many frames."""
    return _native.Device(name)


os.register_at_fork(after_in_child=open_device.cache_clear)
