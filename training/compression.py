"""JPEG and a plain video codec, on clips [clip, frame, 3, y, x] whose sides are multiples of 16."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from .chance import coin, log_uniform, uniform
from .degrade import blur, in_basis, moved

_YCBCR = ((0.299, 0.587, 0.114), (-0.168736, -0.331264, 0.5), (0.5, -0.418688, -0.081312))
_RGB = ((1, 0, 1.402), (1, -0.344136, -0.714136), (1, 1.772, 0))


def _quantised(planes: Tensor, steps: Tensor, rounding: float) -> Tensor:
    """In blocks of the size of `steps` [clip, 1, 1, 1, side, side]. Rounding below 0.5 widens the zero."""
    side = steps.shape[-1]
    index = torch.arange(side, dtype=torch.float64)
    cosines = torch.cos((2 * index + 1) * index[:, None] * math.pi / (2 * side)) * (2 / side) ** 0.5
    cosines[0] /= 2**0.5
    blocks = planes.unflatten(3, (-1, side)).unflatten(2, (-1, side)).transpose(3, 4).double()
    levels = cosines @ blocks @ cosines.T / steps
    blocks = cosines.T @ (levels.sign() * (levels.abs() + rounding).floor() * steps) @ cosines
    return blocks.transpose(3, 4).reshape(planes.shape).float()


def _planes(pictures: Tensor) -> tuple[Tensor, Tensor]:
    luma, chroma = in_basis(torch.tensor(_YCBCR), pictures).split([1, 2], 1)
    return luma, functional.avg_pool2d(chroma, 2)


def _picture(luma: Tensor, chroma: Tensor, smooth: Tensor) -> Tensor:
    linear, nearest = (
        functional.interpolate(chroma, scale_factor=2, mode=mode) for mode in ("bilinear", "nearest")
    )
    return in_basis(torch.tensor(_RGB), torch.cat([luma, torch.where(smooth, linear, nearest)], 1)).clamp(
        0, 1
    )


def jpeg(clips: Tensor) -> Tensor:
    """4:2:0 at a quality of about 70 to 96, with smooth stand-ins for the usual tables."""
    pictures = clips.flatten(0, 1)
    scale = log_uniform(0.08, 0.6, len(clips), 1, 1, 1, 1, 1).repeat_interleave(clips.shape[1], 0) / 255
    frequency = torch.arange(8) ** 2 + torch.arange(8)[:, None] ** 2
    luma, chroma = _planes(pictures)
    luma = _quantised(luma, (11 + 1.4 * frequency).clamp(max=110) * scale, 0.5)
    chroma = _quantised(chroma, (17 + 6 * frequency).clamp(max=99) * scale, 0.5)
    return _picture(luma, chroma, torch.tensor(True)).view(clips.shape)


def video(clips: Tensor, motion: Tensor) -> Tensor:
    """Each frame codes its difference from the one before, moved in blocks; then their edges are eased."""
    count = len(clips)
    step = log_uniform(4, 26, count, 1, 1, 1) / 255
    smooth, easing = coin(0.5, count, 1, 1, 1), uniform(0.3, 0.9, count, 1, 1, 1)
    decoded: list[Tensor] = []
    results = []
    for index in range(clips.shape[1]):
        vectors = functional.interpolate(functional.avg_pool2d(motion[:, index], 8), scale_factor=8)
        previous, decoded = decoded, []
        for plane, wanted in enumerate(_planes(clips[:, index])):
            # Key frames are coded more finely, from a prediction that a blur stands in for.
            steps = (step if previous else 0.7 * step)[..., None, None]
            guess = blur(wanted, 3.0)
            if previous:
                shift = vectors if plane == 0 else vectors[..., ::2, ::2] / 2
                guess = moved(previous[plane], shift)
                guess = guess + 0.25 * (
                    guess - blur(guess, 0.6, 1)
                )  # codecs interpolate with sharper filters
            small, large = (_quantised(wanted - guess, steps.expand(-1, 1, 1, 1, n, n), 0.25) for n in (4, 8))
            choice = coin(0.3, count, 1, wanted.shape[2] // 8, wanted.shape[3] // 8).float()
            coded = guess + torch.lerp(large, small, functional.interpolate(choice, scale_factor=8))
            decoded.append(_deblocked(coded, step * easing))
        results.append(_picture(decoded[0], decoded[1], smooth))
    return torch.stack(results, 1)


def _deblocked(planes: Tensor, limit: Tensor) -> Tensor:
    planes = planes.clone()
    for lines in (planes, planes.mT):
        before, after = lines[..., 7:-1:8], lines[..., 8::8]
        jump = (4 * (after - before) + lines[..., 6:-2:8] - lines[..., 9::8]) / 8
        jump = jump * (jump.abs() < limit / 2) / 2
        before += jump
        after -= jump
    return planes
