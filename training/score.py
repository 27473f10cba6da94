"""Scores a model on a folder of frames, on smooth gradients and on held-back moving scenes."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from .atlas import make_atlas
from .clips import pictures_in, read_picture
from .degrade import KINDS, SOFT_SIGMA, average, blur, centres, decibels, to_bytes
from .players import Player, open_player
from .scenes import draw_scenes

HELD_BACK_SEED = 987_654_321


def _pixels(planes: Tensor) -> Tensor:
    return to_bytes(planes).movedim(-3, -1).contiguous()


def degraded(picture: Tensor) -> dict[str, Tensor]:
    """A picture at a third of its size, as each kind of input. The clean one is the truth."""
    samples = picture[: len(picture) // 3 * 3, : picture.shape[1] // 3 * 3].movedim(2, 0) / 255
    truth = _pixels(average(samples))
    soft = _pixels(blur(truth.movedim(2, 0) / 255, SOFT_SIGMA))
    return {"aliased": _pixels(centres(samples)), "soft": soft, "clean": truth}


def score_frames(player: Player, folder: Path) -> None:
    cases = {path.name: degraded(read_picture(path)) for path in pictures_in(folder)}

    def mean_decibels(kind: str, process: Callable[[Tensor], Tensor]) -> float:
        return fmean(decibels(process(case[kind]), case["clean"]) for case in cases.values())

    print("PSNR in dB, input -> result")
    results: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for name, case in cases.items():
        for kind in KINDS:
            results[kind].append(decibels(player.still(case[kind]), case["clean"]))
        columns = (
            f"{kind} {decibels(case[kind], case['clean']):.2f} -> {results[kind][-1]:.2f}" for kind in KINDS
        )
        print(f"  {name!r}:", ", ".join(columns))
    print(f"clean, mean: {fmean(results['clean']):.2f}")

    # A positive amount is an unsharp mask; a negative one blurs.
    amounts = [step / 10 for step in range(-10, 10)] + [step / 2 for step in range(2, 17)]
    filters = [(sigma / 10, amount) for sigma in range(4, 13) for amount in amounts]
    for kind in ("aliased", "soft"):
        before = mean_decibels(kind, lambda picture: picture)
        best, setting = max((mean_decibels(kind, _unsharp(*setting)), setting) for setting in filters)
        others = ", ".join(f"{other} {mean_decibels(other, _unsharp(*setting)):.2f}" for other in KINDS)
        print(f"{kind}, mean: {before:.2f}, gain {fmean(results[kind]) - before:+.2f}")
        print(f"  best filter (sigma {setting[0]}, amount {setting[1]}): gain {best - before:+.2f}; {others}")


def _unsharp(sigma: float, amount: float) -> Callable[[Tensor], Tensor]:
    def apply(picture: Tensor) -> Tensor:
        planes = picture.movedim(2, 0) / 255
        return _pixels(planes + amount * (planes - blur(planes, sigma)))

    return apply


def score_gradients(player: Player) -> None:
    across, down = torch.linspace(0, 1, 384)[None, :, None], torch.linspace(0, 1, 216)[:, None, None]
    gradients = {
        "sky": torch.lerp(torch.tensor([0.2, 0.4, 0.8]), torch.tensor([0.85, 0.9, 0.95]), down + 0 * across),
        "night": torch.lerp(
            torch.tensor([0.0, 0.0, 0.03]), torch.tensor([0.1, 0.12, 0.25]), (down + across) / 2
        ),
        "grey": across + 0 * down + torch.zeros(3),
        "hues": across * torch.tensor([1.0, 0, -0.5])
        + down * torch.tensor([0, 1.0, -0.5])
        + torch.tensor([0, 0, 1]),
    }
    errors = (
        f"{name} {(player.still(to_bytes(exact)) - exact * 255).square().mean().sqrt():.2f}"
        for name, exact in gradients.items()
    )
    print("gradients, rms error in 8-bit steps (rounding alone gives 0.29):", ", ".join(errors))


def moving_clips(count: int, side: int) -> tuple[Tensor, Tensor, Tensor]:
    """Aliased frames, truth and motion of the held-back scenes in which something moves."""
    torch.manual_seed(HELD_BACK_SEED)
    atlas = make_atlas(4)
    clips: list[tuple[Tensor, Tensor, Tensor]] = []
    while len(clips) < count:
        samples, motion, _ = draw_scenes(atlas, 1, 8, side)
        if motion.abs().mean() > 0.1:
            clips.append((_pixels(centres(samples)), _pixels(average(samples)), motion))
    aliased, truth, motion = (torch.cat(field) for field in zip(*clips, strict=True))
    return aliased, truth, motion


def score_history(player: Player) -> None:
    aliased, truth, motion = moving_clips(16, 128)
    alone = torch.stack([player.sequence(clip, None) for clip in aliased])
    # The first lap of each loop builds up history, and the second is scored.
    laps = zip(aliased.repeat(1, 2, 1, 1, 1), motion.repeat(1, 2, 1, 1, 1), strict=True)
    together = torch.stack([player.sequence(clip, vectors).chunk(2)[1] for clip, vectors in laps])
    before, single, history = (decibels(frames, truth) for frames in (aliased, alone, together))
    print(f"moving aliased scenes: {before:.2f} dB, single frames {single:.2f}, with history {history:.2f}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training.score", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--frames", type=Path, metavar="FOLDER", help="pictures to reduce 3x and degrade")
    parser.add_argument(
        "--build", type=Path, metavar="FOLDER", help="use this build of relume instead of PyTorch"
    )
    parser.add_argument("--device", default="cpu", help="relume's device, with --build (%(default)s)")
    options = parser.parse_args(arguments)
    try:
        player = open_player(options.model, options.build, options.device)
        if options.frames:
            score_frames(player, options.frames)
        score_gradients(player)
        score_history(player)
    except (OSError, ValueError) as error:
        sys.exit(f"score: {error}")


if __name__ == "__main__":
    main()
