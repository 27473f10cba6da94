"""What relume needs of the array libraries, beyond DLPack."""

import importlib
import importlib.util
import sys
from typing import Any, Protocol

import numpy as np

from . import _native

# DLPack's numbers for memory that is not the host's.
_BACK_ENDS = {2: "cuda", 10: "hip", 13: "cuda"}


class Array(Protocol):
    """Any array that speaks DLPack."""

    def __dlpack_device__(self) -> tuple[Any, Any]: ...


class Stream(Protocol):
    def synchronize(self) -> object: ...


def gpu_of(name: str, array: Array) -> str | None:
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"{name} is a {type(array).__name__}, not an array; try numpy.asarray")
    kind, index = array.__dlpack_device__()
    return f"{_BACK_ENDS[kind]}:{index}" if kind in _BACK_ENDS else None


def library_of(array: Any) -> Any:
    """The module that makes such arrays, if there is one."""
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    modules = (sys.modules.get(base.__module__.partition(".")[0]) for base in reversed(type(array).__mro__))
    return next((module for module in modules if hasattr(module, "from_dlpack")), None)


class Library:
    """NumPy, and what the others have in common with it."""

    def __init__(self, module: Any = np) -> None:
        self.module = module

    def adopt(self, array: Any) -> Any:
        """As one of this library's, without a copy where that is possible."""
        own = array if isinstance(array, np.ndarray) else np.from_dlpack(array)
        return np.require(own, own.dtype.newbyteorder("="), ["ALIGNED", "ENSUREARRAY"])

    def hand_back(self, array: Any, like: Any) -> Any:
        if isinstance(like, np.ndarray):
            return array.astype(like.dtype, copy=False)
        library = library_of(like)
        return array if library in (None, self.module) else library.from_dlpack(array)

    def export(self, array: Any) -> object:
        return array

    def empty(self, like: Any, shape: tuple[int, ...], samples: str) -> Any:
        return self.module.empty(shape, samples)

    def packed(self, array: Any, channels: int) -> Any:
        """The array as the pass reads it. Channels that it lacks are opaque."""
        height, width, given = array.shape
        samples = samples_of(array)
        if given == channels and samples != "float64" and _native.is_packed(self.export(array)):
            return array
        copy = self.empty(array, (height, width, channels), samples.replace("64", "32"))
        copy[..., :given] = array
        if given < channels:
            copy[..., given:] = 1 if samples.startswith("float") else np.iinfo(samples).max
        return copy


class GpuLibrary(Library):
    def adopt(self, array: Any) -> Any:
        # from_dlpack makes our current stream wait for the other library's.
        return array if library_of(array) is self.module else self.module.from_dlpack(array)

    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=-1)  # the pass runs on the array's own stream, so nothing need wait

    def stream(self, array: Any) -> tuple[int, Stream]:
        raise NotImplementedError


class Torch(GpuLibrary):
    def empty(self, like: Any, shape: tuple[int, ...], samples: str) -> Any:
        return like.new_empty(shape, dtype=getattr(self.module, samples))

    def stream(self, array: Any) -> tuple[int, Stream]:
        stream = self.module.cuda.current_stream(array.device)
        return stream.cuda_stream, stream


class CuPy(GpuLibrary):
    def empty(self, like: Any, shape: tuple[int, ...], samples: str) -> Any:
        return self.module.empty_like(like, samples, "C", shape=shape)

    def stream(self, array: Any) -> tuple[int, Stream]:
        stream = self.module.cuda.get_current_stream(array.device.id)
        return stream.ptr, stream


_GPU_LIBRARIES = {"cupy": CuPy, "torch": Torch}


def gpu_library_for(array: Array) -> GpuLibrary:
    """DLPack cannot allocate or name a stream, so a third library's array goes by way of one of ours."""
    name = getattr(library_of(array), "__name__", None)
    if name not in _GPU_LIBRARIES:
        name = next((each for each in _GPU_LIBRARIES if importlib.util.find_spec(each)), None)
    if name is None:
        raise TypeError(f"a {type(array).__name__} on a GPU needs CuPy or PyTorch to be installed")
    return _GPU_LIBRARIES[name](importlib.import_module(name))


def samples_of(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")
