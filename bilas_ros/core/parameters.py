"""How a parameter is declared, once, for Python, ROS, the command line and the docs."""

from __future__ import annotations

import numbers
import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from bilas_ros.core.errors import BilasError

Value = bool | int | float | str
_TRUTH = {"true": True, "false": False}
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Parameter:
    """One declaration. The default's type is the parameter's type."""

    name: str
    default: Value
    help: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False  # may change while a node runs

    def check(self, value: Any) -> Value:
        """The value in the parameter's type. Text is parsed, and 8 serves for 8.0."""
        try:
            typed = self._convert(value)
        except (ValueError, KeyError, OverflowError):
            kind = _KIND_NAMES[type(self.default)]
            raise BilasError(f"{self.name} must be {kind}, not {value!r}") from None
        if self.bounds and not self.bounds[0] <= float(typed) <= self.bounds[1]:
            low, high = self.bounds
            raise BilasError(f"{self.name} must be from {low:g} to {high:g}, not {value}")
        if self.choices and typed not in self.choices:
            raise BilasError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}")
        return typed

    def _convert(self, value: Any) -> Value:
        if isinstance(self.default, bool):
            return _TRUTH[str(value).lower()]
        if isinstance(self.default, str):
            if isinstance(value, str):
                return value
        elif isinstance(value, str | numbers.Real) and not isinstance(value, bool):
            number = float(value)
            if isinstance(self.default, float):
                return number
            if number.is_integer():
                return int(number)
        raise ValueError(value)


def parameter(
    default: Value,
    help: str,
    bounds: tuple[float, float] | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = False,
) -> Any:
    """Declare a field of a `Parameters` dataclass."""
    details = {"help": help, "bounds": bounds, "choices": choices, "live": live}
    return field(default=default, metadata=details)


@dataclass(frozen=True)
class Parameters:
    """A group of parameters, checked when it is made."""

    @classmethod
    def declared(cls) -> tuple[Parameter, ...]:
        return tuple(Parameter(f.name, f.default, **f.metadata) for f in fields(cls))  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        for declared in self.declared():
            object.__setattr__(self, declared.name, declared.check(getattr(self, declared.name)))


def typed_path(text: str) -> Path:
    """A path in a parameter, where no shell has expanded the ~."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown ~name)
