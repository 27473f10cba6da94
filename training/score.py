"""Scores a model, through relume itself, on moving scenes that it was not trained on."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from torch import Tensor

from . import clarity, degrade
from .engine import Clip, Engine
from .held_back import as_frames, held_back_world, plainly_lit_clips
from .pictures import decibels, to_bytes
from .views import draw
from .world import World

SIDE = 128


def score_history(engine: Engine, world: World, count: int) -> None:
    print("PSNR in dB of each clip's last frame: input, alone, with history")
    for kind, clips in clarity.draw_clips(world, count, SIDE).items():
        colour, truth = as_frames(clips.colour), as_frames(clips.truth[:, 0])
        alone = engine.play(Clip(colour[:, -1]))
        moving = zip(colour, clips.motion.movedim(2, 4), strict=True)
        together = torch.stack([engine.play(Clip(*clip))[-1] for clip in moving])
        print(
            f"  {kind:13}",
            *(f"{decibels(each, truth).mean():6.2f}" for each in (colour[:, -1], alone, together)),
        )


def score_video(engine: Engine, world: World, count: int) -> None:
    frames, side = 12, 2 * SIDE
    truth = draw(world, clarity.lively_views(world, count, side), frames, (side, side), 13).colour
    soft, truth = as_frames(degrade.blur(truth, 0.8)).flatten(0, 1), as_frames(truth).flatten(0, 1)
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-sws_flags", "accurate_rnd+full_chroma_int"]

    def ffmpeg(*words: str | Path, given: bytes = b"") -> bytes:
        return subprocess.run(
            ["ffmpeg", "-v", "error", *words], input=given, capture_output=True, check=True
        ).stdout

    def score(path: Path, filters: str = "null") -> float:
        pixels = torch.frombuffer(bytearray(ffmpeg("-i", path, "-vf", filters, *raw, "-")), dtype=torch.uint8)
        return float(decibels(pixels.view(truth.shape) / 255, truth).mean())

    with tempfile.TemporaryDirectory() as folder:
        clip, result = Path(folder, "soft.mp4"), Path(folder, "result.mkv")
        pixels = to_bytes(soft).cpu().numpy().tobytes()
        ffmpeg(
            *raw, "-s", f"{side}x{side}", "-i", "-", "-pix_fmt", "yuv420p", "-crf", "23", clip, given=pixels
        )
        engine.enhance_file(clip, "--codec", "ffv1", "-o", result)
        before, sharpened = score(clip), max(score(clip, f"cas={step / 10}") for step in range(11))
        print(f"soft clips after x264 at CRF 23: {before:.2f} dB, {score(result) - before:+.2f}")
        print(f"  ffmpeg's cas at its best strength: {sharpened - before:+.2f}")


def _moved(frames: Tensor, motion: Tensor) -> Tensor:
    return degrade.moved(frames[:-1].movedim(3, 1), motion[1:].movedim(3, 1)).movedim(1, 3)


def score_steadiness(engine: Engine, world: World, count: int) -> None:
    """Of surfaces that both frames show, after four frames of history."""
    changes: dict[str, list[Tensor]] = {"alone": [], "with history": []}
    for clip in plainly_lit_clips(world, count, 8, (384, 216)):
        assert clip.motion is not None
        assert clip.distance is not None
        seen = (_moved(clip.distance, clip.motion) - clip.distance[1:]).abs() < 0.02 * clip.distance[1:]
        for name, played in {"alone": clip._replace(motion=None), "with history": clip}.items():
            result = engine.play(played)
            gain = _moved(result, clip.motion) / _moved(clip.colour, clip.motion).clamp(min=1e-3)
            change = (gain * clip.colour[1:]).clamp(max=1) - result[1:]
            changes[name].append(change[4:][seen[4:, ..., 0]])
    for name, parts in changes.items():
        codes = 255 * torch.cat(parts).square().mean().sqrt()
        print(f"change of the gain between frames, {name}: {codes:.2f} codes rms")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m training.score", description=__doc__)
    parser.add_argument("model", help="a file, or a built-in model's name")
    parser.add_argument(
        "--kind", choices=["clarity", "light"], default="clarity", help="of model (%(default)s)"
    )
    parser.add_argument("--program", type=Path, default=Path("build/bin/relume"), help="(%(default)s)")
    parser.add_argument("--views", type=int, default=16, help="how many clips (%(default)s)")
    options = parser.parse_args(arguments)
    engine = Engine(options.program, options.model)
    try:
        with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
            for measure in [score_steadiness] if options.kind == "light" else [score_history, score_video]:
                measure(engine, held_back_world(options.views), options.views)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"score: {error}")


if __name__ == "__main__":
    main()
