"""Measures the table of docs/speed.md, peers in the same run."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bilas_ros.cli.console import say
from bilas_ros.core.runtime import tune_for_scans

_VERDICTS = {True: "yes", False: "**no**", None: ""}


def main() -> None:
    tune_for_scans()  # as the nodes and the command do, before numpy is imported
    from benchmark import classes, commands, stages, workloads
    from benchmark.measuring import markdown

    def graph() -> ModuleType:
        return import_module("benchmark.graph")  # the only part that needs ROS

    parts = {
        "pipeline": stages.pipeline_rows,
        "files": lambda: commands.folder_rows(arguments.real),
        "cascade": stages.cascade_rows,
        "attention": stages.attention_rows,
        "classes": lambda: classes.class_rows(arguments.plot),
        "growth": stages.growth_rows,
        "workloads": workloads.workload_rows,
        "start": commands.start_rows,
        "graph": lambda: graph().graph_rows(arguments.scans),
    }
    usual = list(parts)
    parts["soak"] = lambda: graph().soak_rows(10 * arguments.scans)
    parser = argparse.ArgumentParser(prog="python -m benchmark", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=usual, help="these parts")
    parser.add_argument("--plot", type=Path, help="draw time against classes into this picture")
    real = Path(__file__).resolve().parents[2] / "shared/scans"
    parser.add_argument("--real", type=Path, default=real, help="a folder of real PCD files")
    parser.add_argument(
        "--scans", type=int, default=1000, help="for each graph; soak takes 10 times"
    )
    arguments = parser.parse_args()
    rows = []
    for part in arguments.only:
        say(f"Measuring: {part}")
        rows += [(*row[:-1], _VERDICTS[row.holds]) for row in parts[part]()]
    print(markdown(("Work", "Measured", "OpenCV", "Target", "Holds"), rows))


if __name__ == "__main__":
    main()
