"""The lanes `surroundings`, which the engine's own stages compute, and the head `gain`."""

from torch import Tensor
from torch.nn import functional

from . import native
from .frame import Task
from .network import Form

WIDTH, HEIGHT = 384, 216
FORM = Form(
    metadata={
        "format_version": "2",
        "lanes": "surroundings",
        "head": "gain",
        "controls": "",
        "size": f"{WIDTH}x{HEIGHT}",
    },
    blend_scale=0.8125,
    lane_scales=(0.4,) * 16,
    head_scales=(0.02, 0.02, 0.02, 0.04),
)


def gain(head: Tensor, distance: Tensor) -> Tensor:
    """In octaves of the display code. The fourth channel is common to all colours; the sky has none."""
    return (head[..., :3] + head[..., 3:]).clamp(-4, 2) * (distance > 0)[..., None]


def task(colour: Tensor, distance: Tensor, slopes: Tensor) -> Task:
    """`distance` [batch, y, x] is zero for the sky. `slopes` are tangents of half the vertical view."""
    count, height, width = distance.shape
    proxies = functional.pad(colour, (0, 1)).half().contiguous()
    places, normals, estimates = (colour.new_empty(count, height, width, floats) for floats in (4, 2, 10))
    sums, lanes = colour.new_empty(count, 3, 48, 48, 10), proxies.new_empty(count, height, width, 16)
    inputs = (proxies, distance.contiguous(), slopes.contiguous())
    native.launch(
        "surrounding_lanes",
        colour.device,
        count,
        width,
        height,
        *inputs,
        places,
        normals,
        estimates,
        sums,
        lanes,
    )
    return Task(lanes.float(), lambda head: colour * gain(head, distance).exp2())
