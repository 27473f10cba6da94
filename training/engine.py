"""Puts clips through relume's own program, by way of its dumps (docs/frame.md)."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from .pictures import pictures_in, read_picture

_RESET, _LINEAR_DEPTH = 1, 3


class Clip(NamedTuple):
    """Each [frame, y, x, channel]. Colour is display-coded, and distance is zero for the sky."""

    colour: Tensor
    motion: Tensor | None = None
    distance: Tensor | None = None
    field_of_view: float = 0


class Engine(NamedTuple):
    program: Path
    model: str

    def enhance(self, *arguments: str | Path) -> None:
        command: list[str | Path] = [self.program, "enhance", "--quiet", "--model", self.model, *arguments]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise ValueError(run.stderr.strip())

    def play(self, clip: Clip) -> Tensor:
        """Without motion, each frame stands alone."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for number in range(len(clip.colour)):
                _write_dump(clip, number, folder)
            self.enhance(folder, "-o", folder / "out" / "####.png")
            return torch.stack([read_picture(path) for path in pictures_in(folder / "out")]) / 255


def _write_dump(clip: Clip, number: int, folder: Path) -> None:
    meta = {"format": "relume-dump", "version": 1, "job": number, "flags": _RESET if number == 0 else 0}
    meta |= {
        "history": int(clip.motion is not None),
        "depth_kind": _LINEAR_DEPTH,
        "field_of_view": clip.field_of_view,
    }
    for name, frames in {"in": clip.colour, "mv": clip.motion, "depth": clip.distance}.items():
        if frames is not None:
            meta |= {f"{name}_width": frames.shape[2], f"{name}_height": frames.shape[1]}
            (folder / f"dlssnr_{name}{number}.raw").write_bytes(
                frames[number].float().cpu().numpy().tobytes()
            )
    (folder / f"dlssnr_meta{number}.json").write_text(json.dumps(meta))
