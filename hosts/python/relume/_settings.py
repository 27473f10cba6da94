"""The library's table of settings, as keyword arguments."""

from collections.abc import Mapping
from typing import NamedTuple, SupportsFloat, TypeAlias

from . import _native

Value: TypeAlias = SupportsFloat | str

_TABLE = {setting.name.replace("-", "_"): setting for setting in _native.list_settings()}


class Setting(NamedTuple):
    name: str  # the keyword
    summary: str
    lowest: float
    highest: float
    default: float  # -1 is "auto"
    words: tuple[str, ...]  # for the values from 0 up, unless it is a number


def settings() -> list[Setting]:
    """The keywords that `enhance`, `Pass` and `Pass.configure` take besides their own."""
    return [
        Setting(name, row.summary, row.lowest, row.highest, row.default, tuple(row.words))
        for name, row in _TABLE.items()
    ]


def changed(before: _native.Settings, values: Mapping[str, Value]) -> _native.Settings:
    after = _native.Settings(before)
    for name, value in values.items():
        if name not in _TABLE:
            raise TypeError(f"{name!r} is no argument and no setting; the settings are {', '.join(_TABLE)}")
        if isinstance(value, str):
            after.set_word(_TABLE[name], value)
        elif isinstance(value, SupportsFloat):
            after.set_number(_TABLE[name], float(value))
        else:
            raise TypeError(f"{name} takes a number or a word, not {type(value).__name__}")
    return after


def ignored_by(model: _native.Model, given: _native.Settings, values: Mapping[str, Value]) -> list[str]:
    rows = {name: _TABLE[name] for name in values}
    return [
        name
        for name, row in rows.items()
        if given.get(row.name) != row.default and not model.obeys(given, row.name)
    ]
