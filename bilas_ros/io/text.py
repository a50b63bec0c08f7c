"""Points as lines of text: .xyz and 3DTK's .3d files, and the body of an ASCII PCD or PLY."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.scan import MAX_POINTS, Scan
from bilas_ros.io.fields import REFLECTANCE_NAMES, check_point_count, to_scan

ENCODING = "utf-8-sig"
SHORTEST_LINE = len("0 0 0\n")
MAX_TITLE_LINES = 50
_NUMBER = re.compile(r"[-+]?(\.?\d[\d.e+-]*|nan|inf)", re.IGNORECASE)


def read_xyz(path: Path) -> Scan:
    """x y z in metres and perhaps a reflectance, or the columns that a header line names."""
    if path.stat().st_size > MAX_POINTS * SHORTEST_LINE:
        check_point_count(_count_lines(path))
    with path.open(encoding=ENCODING, errors="replace") as file:
        head = list(islice(iter(partial(file.readline, 10_000), ""), MAX_TITLE_LINES))
    start = next((number for number, line in enumerate(head) if _is_data(line)), None)
    if start is None:
        raise BilasError("expected UTF-8 text with x y z on each line, but no line starts so")
    first = head[start].partition("#")[0]
    delimiter = next((mark for mark in ";," if mark in first), None)
    columns = len(first.strip().rstrip(";,").split(delimiter))
    # Six columns end in a colour or a normal; seven have the reflectance before that.
    names = ["x", "y", "z", "intensity"][: 3 if columns in (3, 6) else 4]
    for title in head[:start]:
        if {"x", "y", "z"} <= set(words := _column_names(title, delimiter)):
            names = words[:columns]
    return to_scan(read_table(path, start, in_use(names), delimiter))


def in_use(names: list[str]) -> dict[str, int]:
    """The columns that a scan is made of. What stands in the others does not matter."""
    return {n: names.index(n) for n in names if n in ("x", "y", "z", *REFLECTANCE_NAMES)}


def read_3d(path: Path) -> Scan:
    """3DTK's centimetres with x right, y up and z forward, as metres with x forward and z up."""
    scan = read_xyz(path)
    return replace(scan, points=scan.points[:, [2, 0, 1]] * (0.01, -0.01, 0.01))


def read_table(
    path: Path,
    skip: int,
    names: dict[str, int],
    delimiter: str | None = None,
    most: int | None = None,
) -> Array:
    """The named columns of the rows after line `skip`, as a structured array of float64."""
    columns = list(names.values())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a file with no points
            rows = (row for _, row in islice(data_rows(path, skip), most))
            table = np.loadtxt(rows, delimiter=delimiter, usecols=columns, ndmin=2)
    except (ValueError, IndexError) as error:
        # numpy counts rows of data, but people look for lines of a file.
        for number, row in data_rows(path, skip):
            try:
                [float(row.split(delimiter)[column]) for column in columns]
            except (ValueError, IndexError):
                raise BilasError(
                    f"line {number} needs numbers for {' '.join(names)}, with points for decimals, "
                    f"but it reads {row.strip()[:80]!r}"
                ) from None
        raise BilasError(str(error)) from None
    return table.view([(name, np.float64) for name in names]).reshape(-1)


def data_rows(path: Path, skip: int) -> Iterator[tuple[int, str]]:
    """Numbered lines, without comments, a spreadsheet's quotes and its empty rows."""
    with path.open(encoding=ENCODING, errors="replace") as file:
        for number, line in islice(enumerate(file, start=1), skip, None):
            if line.lstrip(' \t\n,;"')[:1] not in ("", "#"):
                yield number, line.partition("#")[0].replace('"', "")


def _is_data(line: str) -> bool:
    """Mostly numbers, so that a first row with a typo is reported and not taken for a title."""
    cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
    numbers = sum(_NUMBER.fullmatch(cell) is not None for cell in cells)
    return len(cells) >= 3 and 2 * numbers > len(cells) and cells[1] != "x"  # 3DTK's `361 x 220`


def _column_names(title: str, delimiter: str | None) -> list[str]:
    """The first word of each cell, so that `//X [m]` is x."""
    cells = re.sub(r"^[#/\s]*(\w+:)?|[(\[].*?[)\]]", "", title).lower().split(delimiter)
    return [next(iter(re.findall(r"\w+", cell)), "") for cell in cells]


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
