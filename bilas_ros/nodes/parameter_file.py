"""Reads a ROS parameter file for the whole graph, and reports what ROS would silently pass over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

import yaml

from bilas_ros.core.errors import BilasError
from bilas_ros.core.parameters import Value, typed_path
from bilas_ros.core.settings import SearchSettings
from bilas_ros.nodes.wiring import ARGUMENTS, NODES, WIRING

BODY = "ros__parameters"


class _Loader(yaml.SafeLoader):
    """As in ROS, a section that stands twice adds to the first, and does not replace it."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        sections: dict[str, Any] = {}
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.MappingNode):
                if key.value in sections:
                    value.value = sections[key.value].value + value.value
                sections[key.value] = value
        return super().construct_mapping(node, deep)


def not_known(name: str, known: Iterable[str], what: str) -> str:
    guesses = get_close_matches(name, known, n=1)
    return f"{name} is not {what}" + (f". Did you mean {guesses[0]}?" if guesses else "")


def read_parameter_file(path: str, namespace: str) -> tuple[dict[str, dict[str, Value]], list[str]]:
    """Each node's values, and warnings. A bare `render:` means that node in any namespace."""
    values: dict[str, dict[str, Value]] = {name: {} for name in NODES}
    warnings: list[str] = []
    if not path:
        return values, warnings
    try:
        with typed_path(path).open("rb") as file:
            sections = list(_sections(yaml.load(file, _Loader) or {}, ""))
        # Wildcards first, so that a node's own section overrides them.
        for pattern, body in sorted(sections, key=lambda section: not section[0].endswith("*")):
            warnings += _apply(pattern, body, namespace, values)
        _agree(values["attention"], values["classifier"])
    except (OSError, ValueError, RuntimeError, yaml.YAMLError, BilasError) as error:
        raise BilasError(f"params_file {path}: {error}") from None
    if sections and not any(_addressed(pattern, namespace) for pattern, _ in sections):
        warnings.append(f"no section names a node of the namespace {namespace}")
    return values, [f"params_file {path}: {warning}" for warning in warnings]


def _agree(attention: dict[str, Value], classifier: dict[str, Value]) -> None:
    """What is said to one of these two nodes about the search holds for the other."""
    for name in (declared.name for declared in SearchSettings.declared()):
        said = {values[name] for values in (attention, classifier) if name in values}
        if len(said) > 1:
            raise BilasError(f"attention and classifier must have the same {name}")
        if said:
            attention[name] = classifier[name] = said.pop()


def _sections(tree: Any, pattern: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    if not isinstance(tree, dict):
        raise BilasError(
            f"{pattern.strip('/') or 'its text'} does not stand under a node's name (or /**) "
            f"and then {BODY}"
        )
    for key, branch in tree.items():
        if key != BODY:
            yield from _sections({} if branch is None else branch, f"{pattern}/{key}")
        elif pattern and isinstance(branch or {}, dict):
            yield "/" + pattern.replace("//", "/").strip("/"), branch or {}
        else:
            raise BilasError(f"{BODY} must stand under a node's name and hold `name: value` lines")


def _addressed(pattern: str, namespace: str) -> list[str]:
    def matches(name: str) -> bool:
        return fnmatchcase(f"{namespace.rstrip('/')}/{name}", pattern.replace("/**", "*"))

    return [name for name in NODES if pattern == f"/{name}" or matches(name)]


def _apply(
    pattern: str, body: dict[Any, Any], namespace: str, values: dict[str, dict[str, Value]]
) -> Iterator[str]:
    nodes = _addressed(pattern, namespace)
    if not nodes:  # another node's section in a robot's shared file, or a slip of the pen
        name = pattern.rpartition("/")[2]
        if name not in NODES and get_close_matches(name, NODES):
            yield not_known(name, NODES, "one of the nodes")
        return
    for key, value in body.items():
        owners = [wire.name for wire in WIRING if key in wire.names or key == "use_sim_time"]
        for node in set(owners) & set(nodes):
            values[node][key] = ARGUMENTS[key].check(_as_argument(value))
        if owners and not set(owners) & set(nodes):
            yield f"{key} belongs to the {owners[0]} node, not to {pattern}"
        elif not owners and key in ARGUMENTS:
            yield f"{key} is a launch argument, and has no effect in a file"
        elif not owners and not str(key).startswith("qos_overrides"):
            yield not_known(str(key), ARGUMENTS, "a parameter")


def _as_argument(value: Any) -> Any:
    """`target_frame:` with nothing after it is empty, and `[chair, sofa]` is `chair,sofa`."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    return "" if value is None else value
