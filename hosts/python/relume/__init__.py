"""Neural rendering for pictures in NumPy, PyTorch, CuPy and other arrays.

>>> better = relume.enhance(picture)
>>> with relume.Pass() as clip:
...     results = [clip.enhance(frame) for frame in frames]
"""

from . import _native
from ._arrays import Array
from ._devices import Device, devices
from ._model import Model
from ._native import Error
from ._pass import DepthKind, Encoding, Pass, enhance
from ._settings import Setting, settings

__all__ = [
    "Array",
    "DepthKind",
    "Device",
    "Encoding",
    "Error",
    "Model",
    "Pass",
    "Setting",
    "devices",
    "enhance",
    "settings",
]
__version__: str = _native.version
