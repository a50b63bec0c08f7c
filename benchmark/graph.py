"""The graph's latency, idle load and memory."""

from __future__ import annotations

import gc
import os
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test/graph"))

from drivers import LAYOUTS, Driver
from harness import Graph
from sensor_msgs.msg import Image, PointCloud2
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from benchmark.measuring import Row
from bilas_ros.cli.console import progress
from bilas_ros.io.stamped import read_header
from bilas_ros.nodes.base import MESSAGES
from bilas_ros.simulation.scenes import simulate

RATE = 20  # Hz
IDLE_SECONDS = 10


def graph_rows(scans: int) -> list[Row]:
    """For a simulated 128 x 1024 lidar with 48-byte points at 20 Hz."""
    scan = simulate(0, "lidar_128", "office").scan
    cloud = LAYOUTS["ouster"].cloud(read_header(PointCloud2()), scan, width=1024)
    separate, median = _measure(cloud, scans, False, 25)
    composed, _ = _measure(cloud, scans, True, median)
    return [*separate, *composed, _first_scan(cloud)]


def _measure(
    cloud: PointCloud2, scans: int, composed: bool, to_beat: float
) -> tuple[list[Row], float]:
    """The rows, and the median latency."""
    with Graph(cloud_topic="/cloud", composed=composed) as graph:
        latencies = _latencies(graph, cloud, scans)
        cpu = _cpu_seconds(graph)
        time.sleep(IDLE_SECONDS)
        idle = (_cpu_seconds(graph) - cpu) / IDLE_SECONDS
        memory = _megabytes(graph, "VmRSS")
    lost, (median, late) = scans - len(latencies), np.percentile(latencies, [50, 99])
    nodes = len(graph.plan.nodes) if composed else 1
    allowed = f"300 MB for each of its {nodes} nodes" if composed else "300 MB a node"
    kind = "Composed graph" if composed else "Graph of separate processes"
    rows = [
        ("scans lost", f"{lost} of {scans}", "none", not lost),
        ("median latency", f"{median:.1f} ms", f"{to_beat:.3g} ms", median <= to_beat),
        ("99th percentile", f"{late:.1f} ms", "50 ms", late <= 50),
        ("idle", f"{idle:.1%} of a core", "2%", idle < 0.02),
        ("memory", _listed(memory), allowed, max(memory.values()) <= 300 * nodes),
    ]
    return [Row(f"{kind}: {what}", figure, "", *rest) for what, figure, *rest in rows], median


def _first_scan(cloud: PointCloud2) -> Row:
    """Compiling any kernel takes longer than the target, so none may be left for the scan."""
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, NUMBA_CACHE_DIR=empty),
        Graph(cloud_topic="/cloud", composed=True) as graph,
    ):
        (latency,) = _latencies(graph, cloud, 1)
    work = "The first scan of nodes that had to compile"
    return Row(work, f"{latency:.0f} ms", "", "100 ms", latency <= 100)


def _latencies(graph: Graph, cloud: PointCloud2, scans: int) -> list[float]:
    """The ms from publishing to receiving, for each scan that is answered."""
    sent, received = {}, {}

    def note(result: Detection3DArray) -> None:
        received[read_header(result).stamp] = time.perf_counter()

    graph.node.create_subscription(Detection3DArray, "detections_3d", note, 100)
    publisher = Driver(graph).publisher
    gc.collect()
    gc.freeze()  # or this process would stall now and then, and send a burst to catch up
    began = time.perf_counter()
    for number in progress(range(scans), scans, "scan"):
        time.sleep(max(0, began + number / RATE - time.perf_counter()))
        header = graph.header()
        cloud.header = MESSAGES.header(header)
        sent[header.stamp] = time.perf_counter()
        publisher.publish(cloud)
    graph.wait(lambda: header.stamp in received)
    return [1000 * (received[stamp] - sent[stamp]) for stamp in received]


def soak_rows(scans: int) -> list[Row]:
    """Each node's heap after every tenth of the scans, with pictures and markers watched.

    VmRSS would count libraries and shared memory too, whose eviction could hide a leak.
    """
    kinds = ("lidar_16", "livox", "tilting_181x210")
    rooms = [simulate(seed, kinds[seed % len(kinds)]).scan for seed in range(12)]
    rows = []
    with Graph(cloud_topic="/cloud") as graph:
        watched = [graph.listen(Image, "annotated"), graph.listen(MarkerArray, "markers")]
        driver = Driver(graph)
        for number in progress(range(1, scans + 1), scans, "scan"):
            driver.send_cloud(MESSAGES.cloud(graph.header(), rooms[number % len(rooms)]))
            for heard in (driver.results, *watched):
                heard.clear()
            if number % max(1, scans // 10) == 0:
                rows.append(
                    Row(f"Heap after {number} scans", _listed(_megabytes(graph, "RssAnon")))
                )
    return rows


def _cpu_seconds(graph: Graph) -> float:
    threads = (Path(f"/proc/{process.pid}/task").iterdir() for process in graph.processes.values())
    return sum(int((t / "schedstat").read_text().split()[0]) for t in chain(*threads)) / 1e9


def _megabytes(graph: Graph, kind: str) -> dict[str, float]:
    statuses = {
        n: Path(f"/proc/{p.pid}/status").read_text().split() for n, p in graph.processes.items()
    }
    return {
        n: int(words[words.index(f"{kind}:") + 1]) * 1024 / 1e6 for n, words in statuses.items()
    }


def _listed(megabytes: dict[str, float]) -> str:
    return ", ".join(f"{name} {size:.0f} MB" for name, size in megabytes.items())
