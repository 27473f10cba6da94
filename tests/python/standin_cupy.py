"""As much of CuPy as relume uses, on the stand-in for HIP, whose device memory is the host's."""

import ctypes
import sys
import time
from types import SimpleNamespace

import numpy as np

from tests.support.command_line import BUILD

RUNTIME = BUILD / "standin/libamdhip64.so.7"
ROCM = 10

_tensor_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Stream:
    def __init__(self):
        self.hip, handle = ctypes.CDLL(RUNTIME), ctypes.c_void_p()
        assert self.hip.hipStreamCreateWithFlags(ctypes.byref(handle), 1) == 0
        self.ptr, self.waits = handle.value, 0
        self.held = []  # as CuPy's pool would keep the memory until the stream is done with it

    def drain(self):
        while self.hip.hipStreamQuery(ctypes.c_void_p(self.ptr)) != 0:
            time.sleep(0.001)

    def synchronize(self):
        self.waits += 1
        self.drain()


cuda = SimpleNamespace(current=None, get_current_stream=lambda device: cuda.current)


class ndarray:  # noqa: N801
    device = SimpleNamespace(id=0)

    def __init__(self, values):
        self.values, self.shape, self.ndim, self.dtype = values, values.shape, values.ndim, values.dtype
        cuda.current.held.append(values)

    def __getitem__(self, part):
        return ndarray(self.values[part])

    def __setitem__(self, part, other):
        cuda.current.drain()  # a kernel would run after those before it
        self.values[part] = getattr(other, "values", other)

    def __array_namespace__(self):
        return sys.modules["cupy"]

    def __dlpack_device__(self):
        return ROCM, 0

    def __dlpack__(self, stream):
        capsule = self.values.__dlpack__()
        ctypes.c_int32.from_address(_tensor_in(capsule, b"dltensor") + 8).value = ROCM
        return capsule


def asarray(host):
    return ndarray(np.array(host))


def asnumpy(array):
    cuda.current.drain()
    return array.values


def empty_like(like, dtype=None, order="K", shape=None):
    return ndarray(np.empty_like(like.values, dtype, order, shape=shape))
