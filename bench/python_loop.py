"""Times a loop over PyTorch's tensors on a GPU, to set beside `relume bench` with the same model and size."""

import argparse
import time

import relume
import torch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="clarity")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--samples", default="float16", choices=["uint8", "float16", "float32"])
    parser.add_argument("--channels", type=int, default=4, choices=[3, 4])
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))

    image = torch.rand(height, width, options.channels, device="cuda")
    image[..., 3:] = 1
    image = (image * (255 if options.samples == "uint8" else 1)).to(getattr(torch, options.samples))
    motion = torch.full((height, width, 2), 0.25, dtype=torch.float16, device="cuda")
    depth = 1 + torch.rand(height, width, device="cuda")

    with relume.Pass(model=options.model) as clip:
        for frames in (20, options.frames):  # the first round allocates
            start = time.perf_counter()
            for _ in range(frames):
                clip.enhance(image, motion=motion, depth=depth)
            sent = time.perf_counter()
            torch.cuda.synchronize()
            done = time.perf_counter()
    each = 1000 / options.frames
    print(f"{each * (done - start):.3f} ms a frame; Python was done after {each * (sent - start):.3f}")


if __name__ == "__main__":
    main()
