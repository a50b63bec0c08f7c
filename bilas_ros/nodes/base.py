"""What every node has: checked parameters, diagnostics, and callbacks that cannot end it."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any, Generic, TypeVar

import rclpy.parameter
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from bilas_ros.core.errors import BilasError
from bilas_ros.core.parameters import Parameter, Parameters, Value
from bilas_ros.io.messages import Messages
from bilas_ros.nodes.health import Health
from bilas_ros.nodes.parameter_file import not_known
from bilas_ros.nodes.wiring import ARGUMENTS, NODES

Settings = TypeVar("Settings", bound=Parameters)

OUTPUT = QoSProfile(depth=10)  # reliable and volatile
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@cache
def message_type(name: str) -> Any:
    """The class of `package/msg/Type`."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


MESSAGES = Messages(lambda name, /, **fields: message_type(name)(**fields))


class BilasNode(Node, Generic[Settings]):
    """Its parameters are the wiring's for `name`, or `group`. A live change replaces `settings`."""

    settings: Settings

    def __init__(
        self, name: str, parameters: dict[str, Value], group: type[Parameters] | None = None
    ) -> None:
        super().__init__(
            name,
            namespace=str(ARGUMENTS["namespace"].default),
            parameter_overrides=[
                rclpy.parameter.Parameter(key, value=value) for key, value in parameters.items()
            ],
            automatically_declare_parameters_from_overrides=True,
        )
        self.role = name  # a launch file may give the node another name
        self.health = Health(self)
        self._declare(group or NODES[name].settings)
        self.add_on_set_parameters_callback(self._change)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", OUTPUT)
        self.checks: list[Callable[[], None]] = []  # run before each report, once a second
        self.every(1.0, self._report)

    def close(self) -> None:
        """Called on Ctrl-C and SIGTERM, after the last callback. Publishing still works."""

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """A timer that goes on when sim time stands still."""
        clock = Clock(clock_type=ClockType.STEADY_TIME)
        return self.create_timer(seconds, lambda: self.attempt(callback), clock=clock)

    def listen(
        self, kind: Any, topic: str, callback: Callable[[Any], object], qos: QoSProfile = OUTPUT
    ) -> Subscription:
        return self.create_subscription(kind, topic, lambda m: self.attempt(callback, m), qos)

    def attempt(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """What `work` returns. If it fails, that is reported and the node carries on."""
        try:
            return work(*arguments)
        except BilasError as error:
            self.health.error(str(error))
        except Exception:
            self.health.error(f"This is a fault in bilas_ros:\n{traceback.format_exc()}")
        return None

    def _declare(self, group: type[Parameters]) -> None:
        given = {name: self.get_parameter(name).value for name in self.get_parameters_by_prefix("")}
        own = {declared.name: declared for declared in group.declared()}
        self.settings = group(**{name: given[name] for name in own.keys() & given.keys()})  # type: ignore[assignment]
        for name in given.keys() - {"use_sim_time", "start_type_description_service"}:
            self.undeclare_parameter(name)
            if name not in ARGUMENTS and not name.startswith("qos_overrides"):
                self.get_logger().warning(not_known(name, own, "a parameter"))
        for name, declared in own.items():
            value = getattr(self.settings, name)
            self.declare_parameter(name, value, _descriptor(declared), ignore_override=True)

    def _change(self, parameters: list[rclpy.parameter.Parameter]) -> SetParametersResult:
        changes = {p.name: p.value for p in parameters if hasattr(self.settings, p.name)}
        try:
            self.settings = replace(self.settings, **changes)
        except BilasError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _report(self) -> None:
        for check in self.checks:
            check()
        report = DiagnosticArray(status=[self.health.status()])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def publish_if_watched(publisher: Publisher, build: Callable[[], Any]) -> None:
    """The message is made only when somebody subscribes."""
    if publisher.get_subscription_count():
        publisher.publish(build())


def _descriptor(declared: Parameter) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=declared.help,
        additional_constraints=", ".join(declared.choices),
        read_only=not declared.live,
        dynamic_typing=isinstance(declared.default, float),  # so that 8 serves for 8.0
    )
    if declared.bounds and isinstance(declared.default, float):
        low, high = map(float, declared.bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif declared.bounds:
        first, last = map(int, declared.bounds)
        descriptor.integer_range = [IntegerRange(from_value=first, to_value=last, step=1)]
    return descriptor
