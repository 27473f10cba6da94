"""Trains a model for a given time, and writes it with a checkpoint."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

from .atlas import make_atlas
from .clips import Clips, crop_pairs, make_clips
from .network import Network
from .storage import read_checkpoint, write_checkpoint, write_model
from .topology import Topology
from .trainer import Trainer

LOOP_FRAMES = 8
REPORTS = 12


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training.train", description=__doc__)
    add = parser.add_argument
    add("output", type=Path, help="folder for model.safetensors and checkpoint.safetensors")
    add("--seconds", type=float, default=300, help="time budget, start-up included (%(default)s)")
    add("--seed", type=int, default=1, help="for the first weights and the data (%(default)s)")
    add("--resume", type=Path, metavar="CHECKPOINT", help="start from these weights and their topology")
    add("--topology", default="2,1,4,1,3", help="blocks in each stage, in running order (%(default)s)")
    add(
        "--pairs",
        type=Path,
        nargs=2,
        metavar=("INPUTS", "TARGETS"),
        help="take the stills from these folders",
    )
    add("--rate", type=float, default=4e-3, help="peak learning rate (%(default)s)")
    add("--batch", type=int, default=48, help="crops in a step (%(default)s)")
    add("--side", type=int, default=96, help="of a crop, in pixels (%(default)s)")
    add("--stills", type=int, default=24576, help="crops kept on the device (%(default)s)")
    add(
        "--device",
        default="cuda" if torch.cuda.is_available() else "cpu",
        help="PyTorch's name (%(default)s)",
    )
    add("--plain", action="store_true", help="use neither the Triton kernels nor a CUDA graph")
    add("--name", default="custom", help="stored in the model (%(default)s)")
    add("--description", default="", help="stored in the model")
    add("--licence", default="", help="stored in the model")
    options = parser.parse_args(arguments)
    if not (
        options.seconds > 0
        and options.rate > 0
        and options.stills > 0
        and options.side > 0
        and options.batch > 1
    ):
        parser.error("--seconds, --rate, --stills and --side must be positive, and --batch at least 2")
    return options


def make_data(options: argparse.Namespace) -> tuple[Clips, Clips]:
    pairs = options.pairs
    own = crop_pairs(pairs[0], pairs[1], options.stills, options.side) if pairs else None
    atlas = make_atlas(min(16, 1 + int(options.stills**0.5) // 8))
    stills = own or make_clips(atlas, options.stills, 1, options.side)
    return stills, make_clips(atlas, max(1, options.stills // 8), LOOP_FRAMES, options.side)


def schedule(progress: float) -> float:
    """A short warm-up, a plateau, then a straight line to zero."""
    return max(0.0, min(progress / 0.02, 1.0, (1 - progress) / 0.8))


def fit(trainer: Trainer, step: Callable[[], None], options: argparse.Namespace, deadline: float) -> None:
    start, steps = time.monotonic(), 0
    if start >= deadline:
        raise ValueError(f"start-up took all of the {options.seconds:g} seconds")
    burst = 8 if trainer.results.is_cuda else 1
    for report in range(1, REPORTS + 1):
        steps_before = steps
        while (progress := (time.monotonic() - start) / (deadline - start)) < report / REPORTS:
            trainer.optimizer.rate.fill_(options.rate * schedule(progress))
            for _ in range(burst):
                step()
            steps += burst
            # Reading the tally also keeps the host's clock in step with the device.
            if not trainer.tally.isfinite().all():
                raise ValueError("training diverged; try a lower --rate")
        if steps > steps_before:
            print(f"{time.monotonic() - start:4.0f} s {steps:6} steps  {trainer.report()}", flush=True)
            write_checkpoint(trainer.model, options.output / "checkpoint.safetensors")


def train(options: argparse.Namespace) -> None:
    deadline = time.monotonic() + options.seconds
    device = torch.device(options.device)
    # TF32 holds every half exactly, so the forward pass loses nothing.
    torch.backends.cuda.matmul.allow_tf32 = True
    torch.manual_seed(options.seed)
    model = read_checkpoint(options.resume) if options.resume else Network(Topology.parse(options.topology))
    if options.side % model.topology.field_unit:
        raise ValueError(f"--side must be a multiple of {model.topology.field_unit} for this topology")
    options.output.mkdir(parents=True, exist_ok=True)
    model.to(device)
    with device:
        stills, loops = make_data(options)

    fast = device.type == "cuda" and not options.plain and torch.cuda.get_device_capability(device) >= (8, 9)
    trainer = Trainer(model, stills, loops, options.batch, fused=fast)
    print(f"data ready, {deadline - time.monotonic():.0f} s left", flush=True)
    fit(trainer, trainer.captured_step() if fast else trainer.step, options, deadline)
    about = {
        key: getattr(options, key) for key in ("name", "description", "licence") if getattr(options, key)
    }
    write_model(model.weights(), options.output / "model.safetensors", about)


def main(arguments: list[str] | None = None) -> None:
    try:
        train(parse(arguments))
    except (OSError, ValueError) as error:
        sys.exit(f"train: {error}")


if __name__ == "__main__":
    main()
