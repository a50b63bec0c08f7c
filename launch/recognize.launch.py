"""Starts the graph that bilas_ros/nodes/wiring.py describes. `--show-args` lists the arguments."""

from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.logging import get_logger
from launch_ros.actions import Node

from bilas_ros.core.errors import BilasError
from bilas_ros.nodes.parameter_file import not_known
from bilas_ros.nodes.plan import Plan, make_plan
from bilas_ros.nodes.process import REFUSED
from bilas_ros.nodes.transport import transport_environment
from bilas_ros.nodes.viewer import find_rviz
from bilas_ros.nodes.wiring import ARGUMENTS
from launch import LaunchContext, LaunchDescription


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=str(declared.default), description=declared.help)
        for name, declared in ARGUMENTS.items()
    ]
    # Before the declarations fill in defaults, which would override the parameter file.
    return LaunchDescription([OpaqueFunction(function=_start), *declarations])


def _start(context: LaunchContext) -> list[Any]:
    log = get_logger("bilas_ros")
    configured = context.launch_configurations
    # Not an error, since it may be meant for a launch file that includes this one.
    for name in {word.partition(":=")[0] for word in context.argv} - ARGUMENTS.keys():
        log.warning(not_known(name, ARGUMENTS, "an argument of bilas_ros"))
    given = {name: value for name, value in configured.items() if name in ARGUMENTS}
    plan = make_plan(given)
    if plan.graph.composed:
        words = [f"{name}:={value}" for name, value in given.items() if name != "rviz"]
        actions = [_process(plan, "graph", list(plan.nodes), arguments=words)]
    else:
        for warning in plan.warnings:
            log.warning(warning)
        actions = [_node(plan, name) for name in plan.nodes]
    if plan.graph.rviz and find_rviz():
        actions.append(Node(package="bilas_ros", executable="viewer", arguments=plan.ros_arguments))
    return actions


def _node(plan: Plan, name: str) -> Node:
    return _process(
        plan,
        name,
        [name],
        name=name,
        namespace=plan.namespace,
        parameters=[plan.nodes[name]] if plan.nodes[name] else None,
        remappings=list(plan.remappings.items()),
        ros_arguments=["--log-level", plan.graph.log_level],
    )


def _process(plan: Plan, executable: str, nodes: list[str], /, **details: Any) -> Node:
    def end_if_refused(event: Any, _: LaunchContext) -> None:
        if event.returncode == REFUSED:  # unlike a Shutdown action, this makes the launch fail
            raise BilasError(f"{executable} cannot work as it is set up")

    return Node(
        package="bilas_ros",
        executable=executable,
        output="screen",
        additional_env=transport_environment(nodes),
        respawn=plan.graph.use_respawn,
        respawn_delay=1.0,  # or a refused node would start again before the launch has ended
        on_exit=end_if_refused,
        **details,
    )
