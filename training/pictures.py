"""Pictures in files, as bytes, and compared."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor


def to_bytes(picture: Tensor) -> Tensor:
    return (picture.clamp(0, 1) * 255 + 0.5).to(torch.uint8)


def decibels(pictures: Tensor, truths: Tensor) -> Tensor:
    """The PSNR of each of a batch of pictures in [0, 1], up to 70."""
    return -10 * (pictures - truths).square().flatten(1).mean(1).clamp(min=1e-7).log10()


def read_picture(path: Path) -> Tensor:
    """[y, x, 3], bytes."""
    try:
        with Image.open(path) as picture:
            if picture.mode.startswith("I;16"):  # Pillow's conversion would clip these, not scale them
                return to_bytes(torch.tensor(np.array(picture) / 65535))[..., None].expand(-1, -1, 3)
            return torch.tensor(np.array(picture.convert("RGB")))
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{str(path)!r} cannot be read as a picture: {error}") from error


def pictures_in(folder: Path, pattern: str = "*") -> list[Path]:
    known = Image.registered_extensions()
    return sorted(
        path for path in folder.glob(pattern) if path.suffix.lower() in known and path.name[0] != "."
    )
