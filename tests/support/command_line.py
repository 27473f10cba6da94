"""Test pictures as arrays, and what the command line makes of them."""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

BUILD = Path(os.environ.get("RELUME_BUILD", "build")).absolute()


def run(*words, given=b""):
    return subprocess.run(words, input=given, stdout=subprocess.PIPE, check=True).stdout


def relume(*words, given=b""):
    return run(BUILD / "bin/relume", *words, given=given)


def decode(path, pixel_format):
    return run("ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", pixel_format, "-")


@cache
def _courtyard():
    pixels = decode("tests/data/courtyard/courtyard_soft.png", "rgb24")
    return np.frombuffer(pixels, np.uint8).reshape(360, 640, 3)


def scene(pan=0, width=72, height=56):
    """Read-only, and with padded rows."""
    return _courtyard()[150 : 150 + height, 200 + pan : 200 + pan + width]


def room_depth(width=72, height=56):
    """A floor that meets a wall, with a box on it."""
    y, _ = np.mgrid[:height, :width]
    depth = np.minimum(6, 1.5 * height / np.maximum(y - 0.35 * height, 1)).astype(np.float32)
    depth[height // 2 : 4 * height // 5, width // 3 : 2 * width // 3] = 3.3
    return depth


def with_alpha(rgb, alpha=None):
    opaque = 1 if rgb.dtype.kind == "f" else np.iinfo(rgb.dtype).max
    return np.concatenate(
        [rgb, np.full_like(rgb[..., :1], opaque) if alpha is None else alpha[..., None]], -1
    )


def piped(frames, *options):
    """`frames` is (frame, y, x, 3 or 4), of 8 or 16 bits."""
    frames = np.asarray(frames)
    rgba = frames if frames.shape[3] == 4 else with_alpha(frames)
    words = ["--size", f"{frames.shape[2]}x{frames.shape[1]}", "--device", "cpu", "--quiet", *options]
    words += ["--pixel-format", "rgba" if frames.dtype == np.uint8 else "rgba64le"]
    result = relume("enhance", "-", *words, given=rgba.tobytes())
    return np.frombuffer(result, frames.dtype).reshape(rgba.shape)[..., : frames.shape[3]]


def save_floats(path, array):
    """As OpenEXR. Channels that it lacks are zero."""
    height, width = array.shape[:2]
    rgb = np.zeros((3, height, width), np.float32)
    rgb[: array.size // (height * width)] = array.reshape(height, width, -1).transpose(2, 0, 1)
    words = ["-f", "rawvideo", "-pix_fmt", "gbrpf32le", "-s", f"{width}x{height}", "-i", "-", path]
    run("ffmpeg", "-v", "error", *words, given=rgb[[1, 2, 0]].tobytes())
    return path


def decibels(first, second):
    error = np.mean((first.astype(float) - second) ** 2)
    return 10 * np.log10(np.iinfo(first.dtype).max ** 2 / max(error, 1e-12))
