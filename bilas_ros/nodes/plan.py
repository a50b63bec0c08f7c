"""From launch arguments to the nodes that run, each with its checked parameters. No ROS here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from bilas_ros.core.errors import BilasError
from bilas_ros.core.parameters import Parameter, Value
from bilas_ros.models.names import model_paths
from bilas_ros.nodes.parameter_file import not_known, read_parameter_file
from bilas_ros.nodes.settings import GraphSettings
from bilas_ros.nodes.wiring import ARGUMENTS, CLOUDS, WIRING

_ROS_NAME = re.compile(r"(/[A-Za-z_]\w*)+|/", re.ASCII)


@dataclass(frozen=True)
class Plan:
    graph: GraphSettings
    namespace: str  # absolute
    nodes: dict[str, dict[str, Value]]  # each node's parameters, where they were given
    remappings: dict[str, str]
    warnings: tuple[str, ...]

    @property
    def ros_arguments(self) -> list[str]:
        rules = {"__ns": self.namespace, **self.remappings}
        return ["--ros-args", *(w for old, new in rules.items() for w in ("-r", f"{old}:={new}"))]


def parse_arguments(words: Iterable[str]) -> dict[str, str]:
    """`name:=value` words, as `ros2 launch` takes them."""
    given = {}
    for word in words:
        name, separator, given[name] = word.partition(":=")
        if not separator:
            raise BilasError(f"arguments are written name:=value, not {word!r}")
    return given


def check_arguments(
    arguments: Mapping[str, Any], known: Mapping[str, Parameter]
) -> dict[str, Value]:
    for name in arguments.keys() - known.keys():
        raise BilasError(not_known(name, known, "an argument"))
    return {name: known[name].check(value) for name, value in arguments.items()}


def make_plan(arguments: Mapping[str, Any]) -> Plan:
    """Launch arguments come before the parameter file, and that before the defaults."""
    given = check_arguments(arguments, ARGUMENTS)
    graph_names = {field.name for field in fields(GraphSettings)}
    graph = GraphSettings(**{name: given[name] for name in graph_names & given.keys()})  # type: ignore[arg-type]
    namespace = _absolute("namespace", graph.namespace)
    filed, warnings = read_parameter_file(graph.params_file, namespace)

    everything = {name: declared.default for name, declared in ARGUMENTS.items()}
    for values in (*filed.values(), given):
        everything.update(values)
    model_paths(str(everything["classes"]))  # or each node that loads them would complain
    remappings = {}
    if graph.cloud_topic and everything["bag"]:
        given.setdefault("bag_topic", graph.cloud_topic)
    elif graph.cloud_topic:
        remappings[CLOUDS] = _absolute("cloud_topic", graph.cloud_topic)

    nodes, used = {}, set(graph_names)
    for wire in (wire for wire in WIRING if wire.runs(everything)):
        own = {n: value for n, value in given.items() if n in wire.names or n == "use_sim_time"}
        values = nodes[wire.name] = filed.get(wire.name, {}) | own
        wire.settings(**{name: values[name] for name in wire.names & values.keys()})
        used |= wire.names
    for name in sorted(given.keys() - used):
        if given[name] != ARGUMENTS[name].default:
            owner = next(wire.name for wire in WIRING if name in wire.names)
            warnings.append(f"{name} has no effect, since the {owner} node is not started")
    return Plan(graph, namespace, nodes, remappings, tuple(warnings))


def _absolute(argument: str, name: str) -> str:
    absolute = "/" + name.strip("/")
    if not _ROS_NAME.fullmatch(absolute):
        raise BilasError(f"{argument} must be a ROS name such as /robot/front, not {name!r}")
    return absolute
