import os
from collections.abc import Mapping, Sequence
from typing import overload

version: str

class Error(RuntimeError): ...

class Setting:
    name: str
    summary: str
    lowest: float
    highest: float
    default: float
    words: list[str]

class Settings:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, other: Settings, /) -> None: ...
    def get(self, name: str, /) -> float: ...
    def set_number(self, setting: Setting, value: float, /) -> None: ...
    def set_word(self, setting: Setting, word: str, /) -> None: ...

class DeviceInfo:
    id: str
    name: str
    unusable: str
    is_gpu: bool

class Device:
    id: str
    def __init__(self, id: str, /) -> None: ...

class Model:
    needs_depth: bool
    @staticmethod
    def load(path: str | os.PathLike[str], network: str, /) -> Model: ...
    @staticmethod
    def load_default() -> Model: ...
    @staticmethod
    def chain(models: Sequence[Model], /) -> Model: ...
    def obeys(self, settings: Settings, name: str, /) -> bool: ...

class Pass:
    def __init__(self, device: Device, model: Model, /) -> None: ...
    def configure(self, settings: Settings, /) -> None: ...

class Recorder:
    def __init__(self, device: Device, model: Model, frames_in_flight: int, /) -> None: ...
    def configure(self, settings: Settings, /) -> None: ...

# An array is an `object` here: NumPy's own, or a DLPack capsule.
class Frame:
    def __init__(
        self,
        colour: object,
        guides: Mapping[str, object],
        encoding: str,
        depth_kind: str,
        exposure: float,
        field_of_view: float,
        motion_scale: Sequence[float],
        history: bool,
        reset: bool,
        still: bool,
    ) -> None: ...
    def run(self, jobs: Pass, result: object, /) -> None: ...
    def record(
        self, device: Device, recorder: Recorder, result: object, stream: int, prepare: bool, /
    ) -> bool: ...

def list_settings() -> list[Setting]: ...
def list_devices() -> list[DeviceInfo]: ...
def check_size(width: int, height: int, /) -> None: ...
def is_packed(array: object, /) -> bool: ...
