"""A picture, and then a clip, from NumPy arrays."""

import numpy as np
import relume
from numpy.typing import NDArray


def disc(centre: float) -> NDArray[np.uint8]:
    """With stepped edges."""
    y, x = np.indices((90, 160))
    inside = np.hypot(x - centre, y - 45) < 30
    return np.where(inside[..., None], [230, 180, 60], [30, 40, 70]).astype(np.uint8)


def changed(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> int:
    return int((before != after).any(axis=2).sum())


picture = disc(80)
print(f"alone: {changed(picture, relume.enhance(picture))} pixels changed")

with relume.Pass(model="clarity", intensity=0.8) as clip:
    for number in range(3):
        frame = disc(80 + 1.5 * number)
        print(f"frame {number}: {changed(frame, clip.enhance(frame))} pixels changed")
