"""The CPU time that the Vulkan layer adds to recording and submitting a frame of 5,000 draws, off screen.

One game runs for each case. They take turns frame by frame on one core, so that all meet the same clock and
the same cold caches.
"""

import argparse
import os
import statistics
import subprocess
from pathlib import Path

CASES = {
    "no layer": None,
    "the pass off": ["--set", "Enabled=off"],
    "clarity": ["--model", "clarity"],
    "light, with tracking": ["--model", "light"],
}


def start(build: Path, options: list[str] | None, size: list[str], frames: int) -> subprocess.Popen[str]:
    layer = [build / "bin/relume", "run", "--set", "Device=vulkan", "--set", "Mode=offline"]
    game = [build / "bin/vulkan_depth_game", *size, str(frames), os.devnull, "crowded", "paced"]
    standin = {"VULKAN_STANDIN": "offscreen", "XDG_DATA_DIRS": f"{build}/standin:/usr/share"}
    return subprocess.Popen(
        [str(word) for word in (game if options is None else [*layer, *options, "--", *game])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | standin,
        text=True,
    )


def time_frame(game: subprocess.Popen[str]) -> float:
    assert game.stdin
    assert game.stdout
    print(file=game.stdin, flush=True)
    return next(float(line.split()[1]) for line in game.stdout if line.startswith("frame "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--frames", type=int, default=300)
    options = parser.parse_args()

    games = [
        start(options.build.absolute(), case, options.size.split("x"), options.frames)
        for case in CASES.values()
    ]
    for game in games:
        time_frame(game)  # compiles on all cores
        os.sched_setaffinity(game.pid, {max(os.sched_getaffinity(0))})
    rounds = [[time_frame(game) for game in games] for _ in range(options.frames - 1)]
    for game in games:
        game.communicate()
    for index, name in enumerate(CASES):
        median = statistics.median(times[index] for times in rounds)
        added = statistics.median(times[index] / times[0] - 1 for times in rounds)
        print(f"{name:21} {median:.4f} ms {added:+7.1%}")


if __name__ == "__main__":
    main()
