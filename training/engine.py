"""Puts clips through relume itself."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import relume
import torch
from torch import Tensor

from .pictures import to_bytes


class Clip(NamedTuple):
    """Each [frame, y, x, channel]. Colour is display-coded, and distance is zero for the sky."""

    colour: Tensor
    motion: Tensor | None = None
    distance: Tensor | None = None
    field_of_view: float = 0


class Engine(NamedTuple):
    program: Path
    model: str

    def enhance_file(self, *arguments: str | Path) -> None:
        command: list[str | Path] = [self.program, "enhance", "--quiet", "--model", self.model, *arguments]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise ValueError(run.stderr.strip())

    def play(self, clip: Clip) -> Tensor:
        """In 8-bit steps. Without motion, each frame stands alone."""
        with relume.Pass(model=self.model, history=clip.motion is not None) as frames:
            results = [
                frames.enhance(
                    colour,
                    encoding="display",
                    motion=None if clip.motion is None else clip.motion[number],
                    depth=None if clip.distance is None else clip.distance[number],
                    field_of_view=clip.field_of_view,
                )
                for number, colour in enumerate(clip.colour)
            ]
        return to_bytes(torch.stack(results)) / 255
