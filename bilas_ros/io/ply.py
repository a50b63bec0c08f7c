"""The vertices of a PLY file."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.extras import needing
from bilas_ros.core.scan import Scan
from bilas_ros.io.fields import check_point_count, to_scan
from bilas_ros.io.text import ENCODING, read_table

MAX_HEADER_BYTES = 65_536


def read_ply(path: Path) -> Scan:
    with path.open(encoding=ENCODING, errors="replace") as file:
        header = file.read(MAX_HEADER_BYTES).partition("end_header")[0]
    promise = re.search(r"(?m)^\s*element\s+vertex\s+(\d{1,30})", header)
    if promise is None:
        raise BilasError("not a PLY file of points: its header has no `element vertex` line")
    count = int(promise[1])
    check_point_count(count)
    if count == 0:
        return Scan(np.empty((0, 3), np.float32))
    if re.search(r"(?mi)^\s*format\s+ascii", header):
        scan = to_scan(_read_ascii(path, header, count))
    else:
        scan = to_scan(_read_binary(path, count))
    if len(scan.points) < count:
        raise BilasError(
            f"the file is cut short: its header promises {count:,} points, "
            f"but it has {len(scan.points):,}"
        )
    return scan


def _read_ascii(path: Path, header: str, count: int) -> Array:
    """trimesh would make an array of each line, which takes three times as long."""
    skip, names, vertex = header.count("\n") + 1, [], False
    for keyword, *words in filter(None, map(str.split, header.splitlines())):
        if keyword == "element" and vertex:
            break
        if keyword == "element" and words[:1] == ["vertex"]:
            vertex = True
        elif keyword == "element" and words and words[-1].isdecimal():
            skip += int(words[-1][:15])
        elif keyword == "property" and vertex:
            if len(words) != 2:  # a list, after which columns have no fixed place
                break
            names.append(words[1])
    if not names:
        raise BilasError("the PLY header gives its vertices no properties")
    return read_table(path, skip, {name: i for i, name in enumerate(names)}, most=count)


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
