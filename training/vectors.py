"""Writes the test case that holds the engine to PyTorch's result: python -m training.vectors MODEL FOLDER."""

import argparse
from pathlib import Path

import torch

from .degrade import SOFT_SIGMA, blur, to_bytes
from .players import TorchPlayer
from .score import moving_clips

FRAMES = 3
SIDE = 52  # no multiple of the field's unit, so that the mirrored margin counts


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.vectors", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()

    # The two busiest scenes side by side, one aliased and one soft.
    aliased, truth, motion = (field[:, :FRAMES] for field in moving_clips(12, SIDE))
    first, second = (aliased.float() - truth).square().mean((1, 2, 3, 4)).topk(2).indices
    soft = to_bytes(blur(truth[second].movedim(3, 1) / 255, SOFT_SIGMA)).movedim(1, 3)
    frames = torch.cat([aliased[first], soft], 2)
    vectors = torch.cat([motion[first], motion[second]], 2).half()

    expected = TorchPlayer(options.model).sequence(frames, vectors)
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, tensor in {"frames.rgb8": frames, "motion.rg16f": vectors, "expected.rgb8": expected}.items():
        (options.folder / name).write_bytes(tensor.numpy().tobytes())


if __name__ == "__main__":
    main()
