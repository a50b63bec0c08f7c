"""`bilas simulate`: labelled scans of generated rooms."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bilas_ros.cli.console import progress, say
from bilas_ros.cli.options import add_parameters, read_parameters
from bilas_ros.core.errors import BilasError
from bilas_ros.core.extras import require
from bilas_ros.core.parameters import Parameters, parameter
from bilas_ros.core.scan import LabelledScan
from bilas_ros.core.settings import RenderSettings
from bilas_ros.io.stamped import SECOND, Header

MAX_COUNT = 100_000
TOPIC, TRUTH_TOPIC, FRAME = "/points", "/labels", "sensor"


@dataclass(frozen=True)
class SimulateSettings(Parameters):
    count: int = parameter(10, "How many scans, each of another room.", (1, MAX_COUNT))
    seed: int = parameter(0, "The same seed gives the same scans.", (0, 2**32))
    sensor: str = parameter(
        "any",
        "A mix of sensors, or one such as tilting_721x420, lidar_64, livox or depth_camera. "
        "An unknown name lists them all.",
    )
    scene: str = parameter(
        "mixed",
        "mixed: cluttered rooms. office: three chairs in plain view. poster: a picture of a chair.",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="FOLDER",
        help="A new or empty folder for the scans and labels.json. Default: that of --out.",
    )
    parser.add_argument("--bag", action="store_true", help="Make FOLDER a ROS 2 bag instead.")
    parser.add_argument(
        "--drive",
        action="store_true",
        help="Make FOLDER a ROS 2 bag, with tf, of a robot's two laps past ten chairs, one of "
        "which is moved. Of the settings it takes --seed and --sensor (any is lidar_64).",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="Save a picture of each scan and its labels here."
    )
    add_parameters(parser, SimulateSettings)


def run(arguments: argparse.Namespace) -> int:
    settings = read_parameters(arguments, SimulateSettings)
    folder = arguments.folder or (None if arguments.bag else arguments.out)
    if folder is None:
        raise BilasError("name a folder for the scans, as in: bilas simulate rooms")
    require("embreex", "sim")  # now, and not after a room has been built
    if arguments.drive:
        if arguments.out:
            raise BilasError("--drive draws no pictures; bilas detect BAG --out DIR does")
        from bilas_ros.cli.drive import write_drive

        write_drive(folder, settings.seed, settings.sensor)
        return 0
    from bilas_ros.io.labelled import write_labelled
    from bilas_ros.simulation.scenes import simulate

    numbers = progress(range(settings.count), settings.count, "scan")
    first = settings.seed * MAX_COUNT  # so that no two seeds share a room
    scans = (simulate(first + number, settings.sensor, settings.scene) for number in numbers)
    write = _write_bag if arguments.bag else write_labelled
    write(folder, _drawn(scans, arguments.out) if arguments.out else scans)
    say(f"Wrote {settings.count} simulated scans to {folder}")
    return 0


def _drawn(scans: Iterable[LabelledScan], out: Path) -> Iterator[LabelledScan]:
    from bilas_ros.drawing.annotated import draw_labels
    from bilas_ros.drawing.files import PictureFolder
    from bilas_ros.io.labelled import scan_name
    from bilas_ros.render.stage import Renderer

    pictures = PictureFolder(out)
    for number, labelled in enumerate(scans):
        yield labelled
        view = Renderer().render(labelled.scan, RenderSettings())
        pictures.save(scan_name(number), draw_labels(view, labelled.labels))


def _write_bag(path: Path, scans: Iterable[LabelledScan]) -> None:
    """A cloud a second. Its objects go beside it as detections, with score 0 for difficult ones."""
    from bilas_ros.core.results import Detection
    from bilas_ros.io.recording import BagWriter

    with BagWriter(path) as bag:
        for number, labelled in enumerate(scans, start=1):
            header = Header(number * SECOND, FRAME)
            truth = [
                Detection(label.class_name, float(not label.difficult), (0, 0, 0, 0), label.box)
                for label in labelled.labels
            ]
            bag.write(TOPIC, header.stamp, bag.messages.cloud(header, labelled.scan))
            bag.write(TRUTH_TOPIC, header.stamp, bag.messages.detections_3d(header, truth))
