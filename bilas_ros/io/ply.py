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
from bilas_ros.io.text import ENCODING, data_rows, in_use, read_table

MAX_HEADER_BYTES = 65_536


def read_ply(path: Path) -> Scan:
    with path.open(encoding=ENCODING, errors="replace") as file:
        lines = file.read(MAX_HEADER_BYTES).split("\n")
    header = list(takewhile(lambda words: words[:1] != ["end_header"], map(str.split, lines)))
    before, count, after, properties = _vertices_in(header)
    check_point_count(count)
    if count == 0:
        return Scan(np.empty((0, 3), np.float32))
    if not {"x", "y", "z"} <= set(properties):
        found = ", ".join(properties) or "none"
        raise BilasError(f"a vertex needs x, y and z ahead of any list, but it has: {found}")
    if any(words[:2] == ["format", "ascii"] for words in header):
        if after:  # or those rows would stand in for missing vertices
            _check_rows(path, len(header) + 1, before + count + after)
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


def _vertices_in(header: list[list[str]]) -> tuple[int, int, int, list[str]]:
    """The number of items before the vertices, of vertices and of items after, and the columns."""
    lines = [words for words in header if words[:1] in (["element"], ["property"])]
    elements = [re.fullmatch(r"element (\S+) (\d{1,18})", " ".join(words)) for words in lines]
    counts = [int(element[2]) if element else 0 for element in elements]
    for at, element in enumerate(elements):
        if element and element[1] == "vertex":
            scalars = takewhile(lambda w: w[0] == "property" and len(w) == 3, lines[at + 1 :])
            columns = [words[2].lower() for words in scalars]
            return sum(counts[:at]), counts[at], sum(counts[at + 1 :]), columns
    raise BilasError("not a PLY file of points: its header has no `element vertex` line")


def _check_rows(path: Path, header_lines: int, promised: int) -> None:
    held = sum(1 for _ in data_rows(path, header_lines))
    if held < promised:
        raise BilasError(
            f"the file is cut short: its header promises {promised:,} rows, but it has {held:,}"
        )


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
