"""The launch arguments that shape the graph, and the parameters that only nodes have."""

from dataclasses import dataclass

from bilas_ros.core.parameters import Parameters, parameter
from bilas_ros.core.settings import RenderSettings
from bilas_ros.io.settings import StreamSettings


@dataclass(frozen=True)
class MapSwitch(Parameters):
    """The player must know whether there is a map node to wait for."""

    map: bool = parameter(False, "Start the map node.")


@dataclass(frozen=True)
class GraphSettings(MapSwitch):
    cloud_topic: str = parameter(
        "", "Take clouds from this topic, and start no scanner. With bag: the topic in the bag."
    )
    composed: bool = parameter(
        False, "Run all nodes in one process, which is quicker and takes less memory."
    )
    rviz: bool = parameter(False, "Open rviz2 with the shipped layout.")
    namespace: str = parameter("bilas", "The namespace of the nodes and their topics.")
    params_file: str = parameter("", "A ROS parameter file. Launch arguments override it.")
    use_sim_time: bool = parameter(False, "Take the time from /clock.")
    use_respawn: bool = parameter(False, "Start a node's process again when it dies.")
    log_level: str = parameter(
        "info", "The least that is logged.", choices=("debug", "info", "warn", "error", "fatal")
    )


@dataclass(frozen=True)
class PlayerSettings(MapSwitch):
    bag: str = parameter("", "Replay this bag through the graph, and start no scanner.")
    bag_topic: str = parameter("", "The bag's cloud topic; empty takes its only one.")
    rate: float = parameter(
        1.0,
        "Replay at this multiple of the recorded speed, or slower if the graph needs it.",
        (0.001, 10_000),
        live=True,
    )
    loop: bool = parameter(False, "Replay the bag again and again.", live=True)


@dataclass(frozen=True)
class RenderNodeSettings(StreamSettings, RenderSettings):
    """The render node also places each cloud through tf."""


@dataclass(frozen=True)
class DemoSettings(Parameters):
    sweeps: int = parameter(3, "How many sweeps the demo shows.", (1, 1000))
    picture: str = parameter("demo.png", "Where the demo saves its picture.")
