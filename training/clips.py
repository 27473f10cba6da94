"""Training material, kept on the device: square clips that loop, from scenes or from a user's frames."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from .atlas import Atlas
from .chance import coin, uniform
from .degrade import SOFT_SIGMA, average, blur, centres, to_bytes
from .scenes import draw_scenes

KIND_SHARES = (0.44, 0.2, 0.36)  # aliased, soft, clean


class Clips(NamedTuple):
    inputs: Tensor  # [clip, frame, y, x, 3], bytes
    targets: Tensor
    motion: Tensor  # [clip, frame, 2, y, x, 2], halves: for the history lanes, and for the blend
    kinds: Tensor  # [clip], indices into degrade.KINDS


def make_clips(atlas: Atlas, count: int, frames: int, side: int) -> Clips:
    at_once = max(1, 3_000_000 // (frames * side**2))
    parts = [_draw(atlas, min(at_once, count - start), frames, side) for start in range(0, count, at_once)]
    return Clips(*(torch.cat(field) for field in zip(*parts, strict=True)))


def _draw(atlas: Atlas, count: int, frames: int, side: int) -> Clips:
    each = (count, 1, 1, 1, 1)
    samples, motion, nearest_motion = draw_scenes(atlas, count, frames, side)
    # Games filter their pictures to different degrees before a pixel is taken from them.
    samples = blur(samples, torch.where(coin(0.4, *each), uniform(0.35, 0.8, *each), 0.1), radius=1)
    truth = average(samples)
    soft = blur(truth, torch.where(coin(0.5, *each), SOFT_SIGMA, uniform(0.6, 1.0, *each)))

    draw = torch.rand(each)
    kinds = (draw > KIND_SHARES[0]).long() + (draw > KIND_SHARES[0] + KIND_SHARES[1])
    inputs = torch.where(kinds == 0, centres(samples), torch.where(kinds == 1, soft, truth))
    lane_motion = torch.where(coin(0.5, *each), nearest_motion, motion)  # not every game gives depth
    motions = torch.stack([lane_motion, motion], 2).half() if frames > 1 else torch.empty(count, 0)
    return Clips(to_bytes(inputs).movedim(2, -1), to_bytes(truth).movedim(2, -1), motions, kinds.flatten())


def read_picture(path: Path) -> Tensor:
    """[y, x, 3], bytes."""
    try:
        with Image.open(path) as picture:
            if picture.mode.startswith("I;16"):  # Pillow's conversion would clip these, not scale them
                return to_bytes(torch.tensor(np.array(picture) / 65535))[..., None].expand(-1, -1, 3)
            return torch.tensor(np.array(picture.convert("RGB")))
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{str(path)!r} cannot be read as a picture: {error}") from error


def pictures_in(folder: Path) -> list[Path]:
    known = Image.registered_extensions()
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in known and path.name[0] != ".")
    if not paths:
        raise ValueError(f"{str(folder)!r} holds no pictures")
    return paths


def crop_pairs(inputs: Path, targets: Path, count: int, side: int) -> Clips:
    """About `count` one-frame clips, cut at random from pictures of the same name in two folders."""
    paths = pictures_in(inputs)
    crops = []
    for path in paths:
        given, wanted = read_picture(path), read_picture(targets / path.name)
        if given.shape != wanted.shape:
            raise ValueError(f"{str(path)!r} and its target differ in size")
        if min(given.shape[:2]) < side:
            raise ValueError(f"{str(path)!r} is smaller than a crop of {side}x{side}")
        pair, each = torch.stack([given, wanted]), -(-count // len(paths))
        corners = (torch.randint(size - side + 1, (each,)).tolist() for size in given.shape[:2])
        crops.append(
            torch.stack([pair[:, y : y + side, x : x + side] for y, x in zip(*corners, strict=True)])
        )
    pairs = torch.cat(crops)
    return Clips(
        pairs[:, :1], pairs[:, 1:], torch.empty(len(pairs), 0), torch.zeros(len(pairs), dtype=torch.long)
    )
