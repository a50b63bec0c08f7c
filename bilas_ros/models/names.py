"""From the `classes` setting to model files. It is quick to import, so a launch checks it first."""

from __future__ import annotations

import re
from pathlib import Path

from bilas_ros.core.errors import BilasError
from bilas_ros.core.parameters import typed_path

SHIPPED = Path(__file__).parent


def model_paths(classes: str) -> list[Path]:
    """The files for shipped names and paths, with commas between."""
    wanted = dict.fromkeys(filter(None, re.split(r"\s*,\s*", classes.strip())))
    if not wanted:
        raise BilasError("classes is empty: name at least one, such as chair")
    return [_locate(entry) for entry in wanted]


def _locate(entry: str) -> Path:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.npz"))}
    path = shipped.get(entry.lower()) or typed_path(entry)
    if not path.exists():
        raise BilasError(
            f"classes: {entry!r} is neither a shipped class ({', '.join(shipped)}) nor a model file"
        )
    return path
