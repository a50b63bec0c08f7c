"""The vertices of a PLY file."""

from __future__ import annotations

import re
from itertools import takewhile
from pathlib import Path

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.extras import needing
from bilas_ros.core.scan import Scan
from bilas_ros.io.fields import check_point_count, to_scan
from bilas_ros.io.text import ENCODING, in_use, read_table

MAX_HEADER_BYTES = 65_536


def read_ply(path: Path) -> Scan:
    with path.open(encoding=ENCODING, errors="replace") as file:
        lines = file.read(MAX_HEADER_BYTES).split("\n")
    header = list(takewhile(lambda words: words[:1] != ["end_header"], map(str.split, lines)))
    before, count, properties = _vertices_in(header)
    check_point_count(count)
    if count == 0:
        return Scan(np.empty((0, 3), np.float32))
    if not {"x", "y", "z"} <= set(properties):
        found = ", ".join(properties) or "none"
        raise BilasError(f"a vertex needs x, y and z ahead of any list, but it has: {found}")
    if any(words[:2] == ["format", "ascii"] for words in header):
        # trimesh would make an array of each line, which takes three times as long.
        scan = to_scan(read_table(path, len(header) + 1 + before, in_use(properties), most=count))
    else:
        scan = to_scan(_read_binary(path, count))
    if len(scan.points) < count:
        raise BilasError(
            f"the file is cut short: its header promises {count:,} points, "
            f"but it has {len(scan.points):,}"
        )
    return scan


def _vertices_in(header: list[list[str]]) -> tuple[int, int, list[str]]:
    """How many other items come first, how many vertices there are, and their columns' names."""
    lines, before = (words for words in header if words[:1] in (["element"], ["property"])), 0
    for words in lines:
        if element := re.fullmatch(r"element (\S+) (\d{1,18})", " ".join(words)):
            if element[1] == "vertex":
                scalars = takewhile(lambda line: line[0] == "property" and len(line) == 3, lines)
                return before, int(element[2]), [line[2].lower() for line in scalars]
            before += int(element[2])
    raise BilasError("not a PLY file of points: its header has no `element vertex` line")


def _read_binary(path: Path, count: int) -> Array:
    with needing():
        from trimesh.exchange.ply import load_ply
    try:
        with path.open("rb") as file:
            loaded = load_ply(file, fix_texture=False, skip_materials=True)
        return np.asarray(loaded["metadata"]["_ply_raw"]["vertex"]["data"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BilasError(
            f"the PLY file is damaged or cut short: it does not hold the {count:,} points "
            f"with x, y and z that its header promises ({error})"
        ) from None
