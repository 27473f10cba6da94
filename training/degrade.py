"""What a game does to its frames. Clips are [clip, frame, channel, y, x], display-coded, in [0, 1]."""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from .chance import coin, log_uniform, uniform
from .frame import reproject
from .views import Frames

_YCOCG = ((0.25, 0.5, 0.25), (0.5, 0, -0.5), (-0.25, 0.5, -0.25))


def blur(picture: Tensor, sigma: Tensor | float, radius: int = 3, centre: Tensor | None = None) -> Tensor:
    """A Gaussian with the edge repeated. Sigmas, and centres [..., 2], are broadcast against the picture."""
    spread = sigma if isinstance(sigma, Tensor) else picture.new_full((), sigma)
    for axis in (-1, -2):
        middle = 0 if centre is None else centre[..., -1 - axis]
        weights = {
            step: (-0.5 * ((step - middle) / spread) ** 2).exp() for step in range(-radius, radius + 1)
        }
        total = torch.stack(list(weights.values())).sum(0)
        size = picture.shape[axis]
        index = torch.arange(-radius, size + radius, device=picture.device).clamp(0, size - 1)
        padded, picture = picture.index_select(axis, index), torch.zeros_like(picture)
        for step, weight in weights.items():
            picture.addcmul_(padded.narrow(axis, radius + step, size), weight / total)
    return picture


def in_basis(matrices: Tensor, pictures: Tensor) -> Tensor:
    """Matrices [..., 3, 3] on pictures [..., 3, y, x], in full precision."""
    return (matrices[..., None, None] * pictures.unsqueeze(-4)).sum(-3)


def jitters(count: int, frames: int) -> Tensor:
    """[clip, frame, 2] from the Halton sequence, with the periods that games use."""
    period = 8 << torch.randint(3, (count, 1))
    index = (torch.arange(frames) + torch.randint(32, (count, 1))) % period + 1
    digits = [sum(index // base**place % base / base ** (place + 1) for place in range(6)) for base in (2, 3)]
    return torch.stack([torch.as_tensor(value) for value in digits], -1) - 0.5


def nearest_motion(frames: Frames) -> Tensor:
    """Each pixel takes the motion of the nearest surface around it."""
    _, nearest = functional.max_pool2d(-frames.distance.flatten(0, 1), 3, 1, 1, return_indices=True)
    motion = frames.motion.flatten(0, 1).flatten(2)
    return motion.gather(2, nearest.flatten(2).expand_as(motion)).view(frames.motion.shape)


def moved(pictures: Tensor, motion: Tensor) -> Tensor:
    """Bilinear; both are [clip, channel, y, x]."""
    height, width = pictures.shape[2:]
    x = (torch.arange(width) + 0.5 + motion[:, 0]) * (2 / width) - 1
    y = (torch.arange(height)[:, None] + 0.5 + motion[:, 1]) * (2 / height) - 1
    return functional.grid_sample(
        pictures, torch.stack([x, y], -1), padding_mode="border", align_corners=False
    )


def temporal_anti_aliasing(frames: Frames, jitter: Tensor, power: Tensor, keep: int) -> Tensor:
    """The last `keep` results. Each clip has its own filters, clamp and blend; `power` is its truth's."""
    count, length = frames.colour.shape[:2]
    each = (count, 1, 1, 1)
    power = power.view(each)
    bilinear, by_variance = coin(0.4, *each), coin(0.55, *each)
    width, share = uniform(0.9, 1.6, *each), log_uniform(0.06, 0.16, *each)
    sigma = uniform(0.38, 0.55, *each)
    filtered = torch.rand(each) < torch.where(bilinear, 0.5, 0.3)
    basis = torch.where(coin(0.5, count, 1, 1), torch.tensor(_YCOCG), torch.eye(3))
    inverse = torch.linalg.inv(basis.cpu()).to(basis.device)
    motion = torch.where(coin(0.7, *each, 1), nearest_motion(frames), frames.motion)

    results = []
    for index in range(length):
        now = in_basis(basis, frames.colour[:, index] ** power)
        steadied = blur(now, sigma, 1, -jitter[:, index, None, None, None])
        if index == 0:
            history = steadied
        else:
            sharp = reproject(history.movedim(1, 3), motion[:, index].movedim(1, 3)).colour.movedim(3, 1)
            mean, square = (functional.avg_pool2d(x, 3, 1, 1, count_include_pad=False) for x in (now, now**2))
            spread = width * (square - mean**2).clamp(min=0).sqrt()
            low = torch.where(by_variance, mean - spread, -functional.max_pool2d(-now, 3, 1, 1))
            high = torch.where(by_variance, mean + spread, functional.max_pool2d(now, 3, 1, 1))
            history = torch.where(bilinear, moved(history, motion[:, index]), sharp).clamp(low, high)
            history = torch.lerp(history, torch.where(filtered, steadied, now), share.clamp(min=0.7 / index))
        if index >= length - keep:
            results.append(in_basis(inverse, history).clamp(0, 1) ** (1 / power))
    return torch.stack(results, 1)


def upscaled(clips: Tensor, side: int) -> Tensor:
    pictures = clips.flatten(0, 1)
    linear, cubic = (
        functional.interpolate(pictures, side, mode=mode).unflatten(0, clips.shape[:2])
        for mode in ("bilinear", "bicubic")
    )
    return torch.where(coin(0.75, len(clips), 1, 1, 1, 1), linear, cubic).clamp(0, 1)


def sharpened(clips: Tensor, amounts: Tensor) -> Tensor:
    return (clips + amounts * (clips - blur(clips, 0.7, 1))).clamp(0, 1)


def defocused(clips: Tensor, distance: Tensor) -> Tensor:
    """A lens's blur, the same for all of a clip's frames. `distance` is [clip, 1, 1, y, x]."""
    count = len(clips)
    each = (count, 1, 1, 1, 1)
    nearness = 1 / distance
    focus = nearness.flatten(1)[torch.arange(count), torch.randint(nearness[0].numel(), (count,))].view(each)
    focus = torch.where(coin(0.5, *each), focus.clamp(min=0.05), nearness.mean((3, 4), True) * 2 + 0.1)
    radius = (nearness / focus - 1).abs().clamp(max=2) * log_uniform(1.3, 7, *each)
    radius = torch.where(coin(0.5, *each), radius, blur(radius, 1.5))
    power, round_lens = torch.where(coin(0.5, *each), 1, 2.2), coin(0.7, *each)
    result = light = clips**power
    for below, level in pairwise((0, 0.8, 1.2, 1.7, 2.4, 3.3, 4.5, 7)):
        blurred = torch.where(round_lens, _disc_blur(light, level), blur(light, level / 2, int(level + 1)))
        result = torch.lerp(result, blurred, ((radius - below) / (level - below)).clamp(0, 1))
    return result.clamp(min=0) ** (1 / power)


def _disc_blur(clips: Tensor, radius: float) -> Tensor:
    reach = int(radius + 0.5)
    steps = (torch.arange(8 * (2 * reach + 1)) + 0.5) / 8 - reach - 0.5
    disc = functional.avg_pool2d((torch.hypot(steps, steps[:, None]) < radius).float()[None, None], 8)
    planes = functional.pad(clips.flatten(0, 1), (reach,) * 4, "replicate")
    return functional.conv2d(planes, (disc / disc.sum()).repeat(3, 1, 1, 1), groups=3).view(clips.shape)


def grain(clips: Tensor) -> Tensor:
    each = (len(clips), 1, 1, 1, 1)
    noise = torch.randn_like(clips)
    return torch.where(coin(0.7, *each), noise[:, :, :1], noise) * log_uniform(0.002, 0.02, *each)
