"""Compiles tracer/library.cpp on first use, with nvcc for a GPU and c++ otherwise, and calls into it."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

_PACKAGE = Path(__file__).parent


@cache
def library(device_type: str) -> ctypes.CDLL:
    command = ["c++", "-fopenmp", "-fPIC"]
    if device_type == "cuda":
        command = ["nvcc", "-x=cu", "-arch=native", "--use_fast_math", "-Xcompiler=-fPIC"]
        command += ["--extended-lambda", "--expt-relaxed-constexpr"]
    command += ["-std=c++20", "-O2", "-shared", f"-I{_PACKAGE.parent / 'src'}"]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "tracer.so")
        source = _PACKAGE / "tracer" / "library.cpp"
        run = subprocess.run([*command, source, "-o", built], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise ValueError(f"{command[0]} cannot compile the tracer:\n{run.stderr}")
        return ctypes.CDLL(str(built))


def address(tensor: Tensor) -> ctypes.c_void_p:
    assert tensor.is_contiguous()
    return ctypes.c_void_p(tensor.data_ptr())


def launch(name: str, device: torch.device, *arguments: Tensor | int) -> None:
    """On PyTorch's current stream, so that a CUDA graph can hold the call."""
    stream = torch.cuda.current_stream(device).cuda_stream if device.type == "cuda" else None
    values = (address(value) if isinstance(value, Tensor) else value for value in arguments)
    if error := getattr(library(device.type), name)(ctypes.c_void_p(stream), *values):
        raise RuntimeError(f"the tracer's {name} failed with CUDA error {error}")
