"""The two ways through the pass: with arrays in host memory, and on a GPU's stream."""

import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._arrays import GpuLibrary, Stream, samples_of

# Makes the frame, given its colour.
Describe: TypeAlias = Callable[[object], _native.Frame]


class HostEngine:
    def __init__(self, device: _native.Device, model: _native.Model) -> None:
        self._pass = _native.Pass(device, model)

    def run(self, image: Any, settings: _native.Settings, describe: Describe) -> Any:
        colour = image.astype(np.float32, copy=False) if samples_of(image).startswith("float") else image
        result = np.empty_like(colour)
        self._pass.configure(settings)
        describe(colour).run(self._pass, result)
        if image.dtype == np.float16:  # a light near the top of the range must not become infinite
            limit = np.finfo(np.float16).max
            np.clip(result, -limit, limit, out=result, where=np.isfinite(result))
        return result.astype(image.dtype, copy=False)


class StreamEngine:
    def __init__(self, device: _native.Device, model: _native.Model) -> None:
        self._device = device
        self._recorder = _native.Recorder(device, model, 1)
        self._busy: dict[int, Stream] = {}  # the stream whose frames may not have run
        weakref.finalize(self, _finish, self._busy, self._recorder)

    def run(self, library: GpuLibrary, image: Any, settings: _native.Settings, describe: Describe) -> Any:
        handle, stream = library.stream(image)
        if handle not in self._busy:  # the history must pass from frame to frame in order
            _finish(self._busy, self._recorder)
        self._busy[handle] = stream

        colour = library.packed(image, 4)
        result = library.empty(colour, colour.shape, samples_of(colour))
        frame = describe(library.export(colour))
        self._recorder.configure(settings)
        if not frame.record(self._device, self._recorder, library.export(result), handle, False):
            stream.synchronize()
            frame.record(self._device, self._recorder, library.export(result), handle, True)
        if colour is image:
            return result
        like_image = library.module.empty_like(image)
        like_image[...] = result[..., : image.shape[2]]
        return like_image


def _finish(busy: dict[int, Stream], _recorder: _native.Recorder) -> None:
    """It is given the recorder because that must outlive its frames."""
    while busy:
        busy.popitem()[1].synchronize()
