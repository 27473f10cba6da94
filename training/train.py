"""Trains a model for a given time."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

from .clarity import ClarityExamples
from .frame import Examples
from .light import LightExamples
from .network import Network
from .pairs import PairExamples
from .recipes import RECIPES, kind_of
from .storage import read_model, write_model
from .topology import Topology
from .trainer import Trainer
from .world import World

REPORTS = 12


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training.train", description=__doc__)
    add = parser.add_argument
    add("output", type=Path, help="folder for model.safetensors")
    add("--kind", choices=["clarity", "light"], default="clarity", help="of model (%(default)s)")
    add(
        "--pairs", type=Path, nargs=2, metavar=("INPUTS", "TARGETS"), help="learn these folders' look instead"
    )
    add("--pack", type=Path, metavar="FOLDER", help="textures and meshes for the scenes")
    add("--seconds", type=float, default=300, help="time budget, start-up included (%(default)s)")
    add("--seed", type=int, default=1, help="for the first weights and the data (%(default)s)")
    add("--resume", type=Path, metavar="MODEL", help="start from this model of the same kind")
    add("--topology", help="blocks in each stage, in running order")
    add("--rate", type=float, default=4e-3, help="peak learning rate (%(default)s)")
    add("--batch", type=int, help="examples in a step")
    add("--side", type=int, help="of a crop, or for light the height of a view, in pixels")
    add("--stills", type=int, help="examples kept on the device")
    add(
        "--device",
        default="cuda" if torch.cuda.is_available() else "cpu",
        help="PyTorch's name (%(default)s)",
    )
    add("--plain", action="store_true", help="use neither the Triton kernels nor a CUDA graph")
    add("--name", default="custom", help="stored in the model (%(default)s)")
    add("--description", default="", help="stored in the model")
    add("--licence", default="", help="stored in the model")
    given = parser.parse_args(arguments)
    kind = "pairs" if given.pairs else given.kind
    recipe = RECIPES[kind]
    parser.set_defaults(
        topology=recipe.topology, batch=recipe.batch, side=recipe.side, stills=recipe.examples
    )
    options = parser.parse_args(arguments)
    options.kind = kind
    if not all(getattr(options, name) > 0 for name in ("seconds", "rate", "stills", "side", "batch")):
        parser.error("--seconds, --rate, --stills, --side and --batch must be positive")
    if kind == "clarity" and options.side % 16:
        parser.error("--side must be a multiple of 16")
    return options


def make_examples(options: argparse.Namespace) -> Examples:
    if options.pairs:
        return PairExamples(options.pairs[0], options.pairs[1], options.stills, options.side)
    world = World(min(1000, 1 + options.stills // 24), options.seed, options.pack)
    if options.kind == "light":
        return LightExamples(world, options.stills, (options.side * 16 // 9, options.side))
    return ClarityExamples(world, options.stills, options.side)


def make_model(options: argparse.Namespace) -> Network:
    form = RECIPES[options.kind].form
    if not options.resume:
        return Network(Topology.parse(options.topology), form)
    weights, metadata = read_model(options.resume)
    if kind_of(metadata) != options.kind:
        raise ValueError(f"{str(options.resume)!r} is of the kind {kind_of(metadata)}, not {options.kind}")
    model = Network(weights.topology, form)
    model.load(weights)
    return model


def save(model: Network, options: argparse.Namespace) -> None:
    about = {
        key: getattr(options, key) for key in ("name", "description", "licence") if getattr(options, key)
    }
    write_model(model.weights(), options.output / "model.safetensors", model.form.metadata | about)


def schedule(progress: float) -> float:
    """A short warm-up, a plateau, then a straight line to zero."""
    return max(0.0, min(progress / 0.02, 1.0, (1 - progress) / 0.8))


def fit(trainer: Trainer, step: Callable[[], None], options: argparse.Namespace, deadline: float) -> None:
    start, steps = time.monotonic(), 0
    if start >= deadline:
        raise ValueError(f"start-up took all of the {options.seconds:g} seconds")
    burst = 8 if trainer.tally.sums.is_cuda else 1
    progress, reports = 0.0, 0
    while reports < REPORTS:
        trainer.optimizer.rate.fill_(options.rate * schedule(progress))
        for _ in range(burst):
            step()
        steps += burst
        # Reading the tally also keeps the host's clock in step with the device.
        if not trainer.tally.sums.isfinite().all():
            raise ValueError("training diverged; try a lower --rate")
        seconds = time.monotonic() - start
        progress = seconds / (deadline - start)
        if (due := int(progress * REPORTS)) > reports:
            reports = due
            print(f"{seconds:4.0f} s {steps:6} steps  {trainer.tally.report()}", flush=True)
            save(trainer.model, options)


def train(options: argparse.Namespace) -> None:
    deadline = time.monotonic() + options.seconds
    device = torch.device(options.device)
    torch.manual_seed(options.seed)
    options.output.mkdir(parents=True, exist_ok=True)
    with device:
        model, examples = make_model(options), make_examples(options)
        # TF32 holds every half exactly, so the forward pass loses nothing.
        torch.backends.cuda.matmul.allow_tf32 = True
        fast = device.type == "cuda" and not options.plain and torch.cuda.get_device_capability() >= (8, 9)
        trainer = Trainer(model, examples, options.batch, RECIPES[options.kind], fused=fast)
        print(f"data ready, {deadline - time.monotonic():.0f} s left", flush=True)
        fit(trainer, trainer.captured_step() if fast else trainer.step, options, deadline)


def main(arguments: list[str] | None = None) -> None:
    try:
        train(parse(arguments))
    except (OSError, ValueError) as error:
        sys.exit(f"train: {error}")


if __name__ == "__main__":
    main()
