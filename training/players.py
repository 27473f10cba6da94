"""Two ways to put 8-bit frames through a model: PyTorch, and a build of relume itself."""

import ctypes
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

import torch
from PIL import Image
from torch import Tensor

from . import frame
from .clips import read_picture
from .degrade import to_bytes
from .storage import read_model


class Player(Protocol):
    def still(self, picture: Tensor) -> Tensor:
        """[y, x, 3], bytes in and out."""

    def sequence(self, pictures: Tensor, motion: Tensor | None) -> Tensor:
        """[frame, y, x, 3], bytes in and out. Without motion there is no history."""


class TorchPlayer:
    def __init__(self, model: Path) -> None:
        self.weights = read_model(model)

    def still(self, picture: Tensor) -> Tensor:
        return self.sequence(picture[None], None)[0]

    def sequence(self, pictures: Tensor, motion: Tensor | None) -> Tensor:
        results: list[Tensor] = []
        for index, colour in enumerate((pictures / 255).split(1)):
            if motion is None or index == 0:
                history = frame.no_history(colour)
            else:
                history = frame.reproject(results[-1], motion[index, None].float())
            results.append(frame.enhance(self.weights, colour, history))
        return to_bytes(torch.cat(results))


class _Image(ctypes.Structure):
    """relume_image."""

    _fields_ = (
        ("format", ctypes.c_int32),
        ("width", ctypes.c_uint32),
        ("height", ctypes.c_uint32),
        ("row_pitch", ctypes.c_uint32),
        ("host", ctypes.c_void_p),
        ("buffer_and_offset", ctypes.c_uint64 * 2),
    )


class _Frame(ctypes.Structure):
    """relume_frame, with the fields that stay zero here run together."""

    _fields_ = (
        ("struct_size", ctypes.c_uint32),
        ("flags", ctypes.c_uint32),
        ("colour", _Image),
        ("motion", _Image),
        ("other_inputs", _Image * 3),
        ("result", _Image),
        ("other_outputs", _Image * 2),
        ("wait_and_signal", ctypes.c_uint64 * 8),
        ("number", ctypes.c_int64),
        ("encoding_and_depth_kind", ctypes.c_int32 * 2),
        ("exposures", ctypes.c_float * 2),
        ("motion_scale", ctypes.c_float * 2),
        ("jitter_and_camera", ctypes.c_float * 4),
    )


_RGBA8, _RG32F = 1, 11


class EnginePlayer:
    """Stills go through `relume enhance` and sequences through the C API, both at default settings."""

    def __init__(self, model: Path, build: Path, device: str) -> None:
        self.model, self.device, self.program = model, device, build.resolve() / "bin" / "relume"
        self.library = ctypes.CDLL(str(build.resolve() / "lib" / "librelume.so"))
        self.library.relume_last_message.restype = ctypes.c_char_p

    def still(self, picture: Tensor) -> Tensor:
        with tempfile.TemporaryDirectory() as folder:
            before, after = Path(folder, "before.png"), Path(folder, "after.png")
            Image.fromarray(picture.numpy()).save(before)
            options = [f"--model={self.model}", f"--device={self.device}", "-o", str(after)]
            run = subprocess.run(
                [self.program, "enhance", before, *options], capture_output=True, check=False
            )
            if run.returncode != 0:
                raise ValueError(run.stderr.decode(errors="replace").strip())
            return read_picture(after)

    def sequence(self, pictures: Tensor, motion: Tensor | None) -> Tensor:
        _, height, width, _ = pictures.shape
        pixels = torch.cat([pictures, torch.full_like(pictures[..., :1], 255)], -1).contiguous()
        vectors = None if motion is None else motion.float().contiguous()
        device, model, render_pass = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
        with ExitStack() as cleanup:
            cleanup.callback(self.library.relume_device_release, device)
            cleanup.callback(self.library.relume_model_release, model)
            cleanup.callback(self.library.relume_pass_release, render_pass)
            self._call("relume_device_open", self.device.encode(), ctypes.byref(device))
            self._call("relume_model_load", bytes(self.model), None, ctypes.byref(model))
            self._call("relume_pass_create", device, model, None, ctypes.byref(render_pass))
            for index, picture in enumerate(pixels):
                job = _Frame(ctypes.sizeof(_Frame), number=-1, motion_scale=(1, 1))
                job.colour = job.result = _Image(_RGBA8, width, height, 0, picture.data_ptr())
                if vectors is not None:
                    job.motion = _Image(_RG32F, width, height, 0, vectors[index].data_ptr())
                self._call("relume_pass_run", render_pass, ctypes.byref(job), None)
        return pixels[..., :3]

    def _call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, name)(*arguments) != 0:
            raise ValueError(self.library.relume_last_message().decode(errors="replace"))


def open_player(model: Path, build: Path | None, device: str) -> Player:
    if build is None:
        return TorchPlayer(model)
    return EnginePlayer(model, build, device)
