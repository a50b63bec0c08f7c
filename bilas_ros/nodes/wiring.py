"""The graph, as data, for the launch file and the one-process executable. It imports no ROS."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from bilas_ros.core.parameters import Parameters, Value
from bilas_ros.core.settings import AttentionSettings, ClassifierSettings
from bilas_ros.hardware.settings import ScannerSettings
from bilas_ros.mapping.settings import MapNodeSettings
from bilas_ros.nodes.settings import GraphSettings, PlayerSettings, RenderNodeSettings

CLOUDS = "points"  # the topic that `cloud_topic` remaps


@dataclass(frozen=True)
class Wire:
    """One node. `render` is the class `RenderNode` in nodes/render.py, and its executable."""

    name: str
    settings: type[Parameters]
    runs: Callable[[Mapping[str, Value]], object] = lambda _: True  # given every argument
    sends_clouds: bool = False
    follows: str = ""  # the stage that calls it, when both are in one process

    @property
    def names(self) -> set[str]:
        return {declared.name for declared in self.settings.declared()}


# The last stage comes first, so that in one process nobody speaks before the next can listen.
WIRING = (
    Wire("map", MapNodeSettings, lambda given: given["map"]),
    Wire("classifier", ClassifierSettings, follows="attention"),
    Wire("attention", AttentionSettings, follows="render"),
    Wire("render", RenderNodeSettings),
    Wire("player", PlayerSettings, lambda given: given["bag"], sends_clouds=True),
    Wire(
        "scanner",
        ScannerSettings,
        lambda given: not (given["bag"] or given["cloud_topic"]),
        sends_clouds=True,
    ),
)

NODES = {wire.name: wire for wire in WIRING}

ARGUMENTS = {
    declared.name: declared
    for group in [GraphSettings.declared(), *(wire.settings.declared() for wire in WIRING[::-1])]
    for declared in group
}
