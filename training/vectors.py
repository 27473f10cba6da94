"""Writes the cases that hold the engine to PyTorch: python -m training.vectors models tests/data."""

import argparse
import math
from pathlib import Path

import torch
from torch import Tensor

from . import clarity, neighbours, surroundings
from .held_back import as_frames, held_back_world, plainly_lit_clips
from .network import Weights
from .pictures import to_bytes
from .storage import read_model
from .world import World

FRAMES = 3
SIDE = 52  # no multiple of the field's unit, so that the mirrored margin counts
LIGHT_SIZE = (128, 72)
FIELD_OF_VIEW = 60


def clarity_case(weights: Weights, world: World) -> dict[str, Tensor]:
    """The two busiest scenes side by side, one aliased and one soft."""
    kinds = clarity.draw_clips(world, 12, SIDE)
    aliased, soft = kinds["aliased"], kinds["soft"]
    first, second = (aliased.colour[:, -1:] - aliased.truth).square().mean((1, 2, 3, 4)).topk(2).indices
    frames = as_frames(torch.cat([aliased.colour[first], soft.colour[second]], 3)[-FRAMES:])
    motion = torch.cat([aliased.motion[first], soft.motion[second]], 3)[-FRAMES:].movedim(1, 3).half()
    results, average = [], frames[:1]
    for index, colour in enumerate(frames.split(1)):
        recalled = neighbours.recall(average, motion[index, None].float(), colour) if index else colour
        results.append(neighbours.task(colour, recalled).run(weights))
        average = neighbours.next_average(colour, recalled)
    return {
        "frames.rgb8": to_bytes(frames),
        "motion.rg16f": motion,
        "expected.rgb8": to_bytes(torch.cat(results)),
    }


def light_case(weights: Weights, world: World) -> dict[str, Tensor]:
    """The view that it changes most."""
    clips = plainly_lit_clips(world, 6, 1, LIGHT_SIZE)
    colour = torch.cat([clip.colour for clip in clips])
    distance = torch.cat([clip.distance[..., 0] for clip in clips if clip.distance is not None]).half()
    slopes = torch.full((len(clips),), math.tan(math.radians(FIELD_OF_VIEW / 2)))
    result = surroundings.task(colour, distance.float(), slopes, as_shown=True).run(weights)
    view = (result - colour).square().mean((1, 2, 3)).argmax()
    return {
        "frames.rgb8": to_bytes(colour[view]),
        "depth.r16f": distance[view],
        "expected.rgb8": to_bytes(result[view]),
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.vectors", description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    world = held_back_world(6)
    for name, make in {"clarity": clarity_case, "light": light_case}.items():
        weights, _ = read_model(options.models / f"{name}.safetensors")
        (options.folder / name).mkdir(parents=True, exist_ok=True)
        for file, tensor in make(weights, world).items():
            (options.folder / name / file).write_bytes(tensor.contiguous().numpy().tobytes())


if __name__ == "__main__":
    main()
