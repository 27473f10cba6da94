import os
from collections.abc import Sequence
from typing import TypeAlias

from . import _native

Name: TypeAlias = str | os.PathLike[str]


class Model:
    """Weights, read once: a file, or "clarity" or "light". Passes of one model and device share them.

    `network` picks "full" or "small" from a file that has both.
    """

    def __init__(self, name: Name, *, network: str = "") -> None:
        self._handle = _native.Model.load(name, network)


Models: TypeAlias = Model | Name | Sequence[Model | Name] | None


def load(models: Models) -> _native.Model:
    """Several run in turn."""
    if models is None:
        return _native.Model.load_default()
    if isinstance(models, Model):
        return models._handle
    if isinstance(models, Sequence) and not isinstance(models, str | bytes):
        return _native.Model.chain([load(each) for each in models])
    return Model(models)._handle
