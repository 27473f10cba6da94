# Runs `code`, with `clip` and any guides made from the planes in `folder`. It leaves its result in `out`.
import ctypes
import json
from pathlib import Path

import vapoursynth as vs

core = vs.core
core.std.LoadPlugin(plugin)


def source(name, format, width, height, length):
    planes = Path(folder, name).read_bytes()
    blank = core.std.BlankClip(format=getattr(vs, format), width=width, height=height, length=length)
    row_bytes = width * blank.format.bytes_per_sample

    def fill(n, f):
        frame, at = f.copy(), n * len(planes) // length
        for plane in range(frame.format.num_planes):
            for y in range(height):
                row = frame.get_write_ptr(plane).value + y * frame.get_stride(plane)
                ctypes.memmove(row, planes[at : at + row_bytes], row_bytes)
                at += row_bytes
        return frame

    return core.std.ModifyFrame(blank, blank, fill)


def marked(clip, number, **properties):
    return clip[:number] + clip[number].std.SetFrameProps(**properties) + clip[number + 1 :]


def Enhance(*clips, **options):
    return core.relume.Enhance(*clips, device="cpu", **options)


for name, description in json.loads(clips).items():
    globals()[name] = source(name, *description)
exec(code)
out.set_output()
