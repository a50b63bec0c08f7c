"""The tables and the plot of docs/accuracy.md:  ./run python -m benchmark.accuracy"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmark.measuring import UNSEEN, markdown
from bilas_ros.classifier.cascade import Cascade, score_patches
from bilas_ros.classifier.guided import candidates, spacing_for
from bilas_ros.classifier.model import Model
from bilas_ros.classifier.patches import patches
from bilas_ros.classifier.stage import one_label_each
from bilas_ros.core.geometry import Box, make_pose, transform
from bilas_ros.core.plan import places_of, plans_of
from bilas_ros.core.results import Detection, Result
from bilas_ros.core.runtime import tune_for_scans
from bilas_ros.core.scan import Label, LabelledScan
from bilas_ros.core.settings import Settings
from bilas_ros.evaluation.figures import Trial
from bilas_ros.evaluation.scoring import Curve
from bilas_ros.io.labelled import read_labelled
from bilas_ros.models.files import load_models
from bilas_ros.pipeline import Recognizer
from bilas_ros.simulation.scenes import simulate

THRESHOLD = Settings().min_score
SENSORS = ("lidar_16", "lidar_32", "lidar_64", "lidar_128", "tilting_361x210", "depth_camera")
RANGES, HIDDEN = (0, 2, 3, 4, 6, 8, 10), (0, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
Rescore = Callable[[Result, Model], Sequence[Detection]]


def run(
    scans: Sequence[LabelledScan], model: Model, rescore: Rescore | None = None, **settings: object
) -> list[Trial]:
    recognizer = Recognizer(Settings(min_score=0, **settings))
    recognizer.models, trials = (model,), []
    for labelled in scans:
        recognizer.forget()
        result = recognizer.recognize(labelled.scan)
        trial = Trial.of(labelled, result)
        trials.append(
            replace(trial, detections=tuple(rescore(result, model))) if rescore else trial
        )
    return trials


def _at(place: Sequence[float], score: float, model: Model) -> Detection:
    return Detection(model.name, score, (0, 0, 0, 0), Box(make_pose(place), model.size))


def foci_alone(result: Result, model: Model) -> list[Detection]:
    return one_label_each([_at(f.position, f.saliency, model) for f in result.foci if f.target])


def cascade_alone(result: Result, model: Model) -> list[Detection]:
    view, cascade, found = result.view, model.metric_cascade, []
    for plan in plans_of(view)[:1]:
        places = places_of(plan.cells_under(model.height))
        places = candidates(view, plan.floor_z, places, model, cascade, spacing_for(model))
        margins = score_patches(cascade, patches(view, plan.floor_z, places, model))
        points = transform(view.pose, np.column_stack([places, np.full(len(places), plan.floor_z)]))
        found += [_at(point, margin, model) for point, margin in zip(points, margins, strict=True)]
    return one_label_each(found)


def parts(scans: Sequence[LabelledScan], chair: Model) -> dict[str, list[Trial]]:
    present, clear, bias = chair.verifier.calibration
    unclear = replace(chair.verifier, calibration=np.array([present + clear, 0, bias]))
    no_cascade = replace(chair, metric_cascade=Cascade.empty(*chair.metric_cascade.window))
    return {
        "paper": run(scans, chair, method="paper"),
        "paper, exhaustive": run(scans, chair, method="paper", exhaustive=True),
        "top-down attention alone": run(scans, chair, foci_alone),
        "metric cascade alone": run(scans, chair, cascade_alone),
        "guided": run(scans, chair),
        "guided, exhaustive": run(scans, chair, exhaustive=True),
        "guided, no cascade": run(scans, no_cascade),
        "guided, no clarity in the score": run(scans, replace(chair, verifier=unclear)),
        "guided, no reflectance": run(scans, chair, use_reflectance=False),
    }


def curve(trials: Sequence[Trial]) -> Curve:
    return Curve(trial.judged("chair") for trial in trials)


def parts_table(runs: dict[str, list[Trial]]) -> str:
    curves = {name: curve(trials) for name, trials in runs.items()}
    rows = [
        (name, f"{c.average_precision:.3f}", c.found_within(5), c.found_within(10))
        for name, c in curves.items()
    ]
    return markdown(("", "AP", "Found, 5 false", "Found, 10 false"), rows)


def draw(runs: dict[str, list[Trial]], path: Path) -> None:
    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.subplots()
    for name in ("guided", "metric cascade alone", "paper, exhaustive", "paper"):
        c = curve(runs[name])
        axes.plot(c.found / c.wanted, c.found / (c.found + c.false), label=name)
    found, false = curve(runs["guided"]).at_score(THRESHOLD)
    axes.plot(found / c.wanted, found / (found + false), "ko", label="default threshold")
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.set_title(f"{c.wanted} chairs in real scans")
    axes.legend(loc="lower left")
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)


def outcomes(trials: Sequence[Trial]) -> Iterator[tuple[float, float, bool]]:
    """Each chair's range, hidden share, and whether it was found."""
    for trial in trials:
        judged = trial.judged("chair", count_difficult=True)
        missed: list[Label] = judged.missed(THRESHOLD)
        for label in judged.wanted:
            yield np.hypot(*label.box.center[:2]), 1 - label.visible, label not in missed


def recall_tables(chair: Model, count: int) -> Iterator[str]:
    by_range, by_hidden = [], []
    for sensor in SENSORS:
        trials = [run([simulate(UNSEEN + room, sensor)], chair)[0] for room in range(count)]
        distance, hidden, found = np.array(list(outcomes(trials))).T
        false = curve(trials).at_score(THRESHOLD)[1] / count
        by_range.append((sensor, *_shares(found, distance, RANGES, hidden < 0.4), f"{false:.2f}"))
        by_hidden.append((sensor, *_shares(found, hidden, HIDDEN, distance < 4)))
    yield markdown(
        ("Range, m", *(f"{a}-{b}" for a, b in pairwise(RANGES)), "False a scan"), by_range
    )
    yield markdown(
        ("Hidden, %", *(f"{100 * a:.0f}-{100 * b:.0f}" for a, b in pairwise(HIDDEN))), by_hidden
    )


def _shares(
    found: np.ndarray, values: np.ndarray, edges: Sequence[float], counted: np.ndarray
) -> list[str]:
    groups = [found[counted & (values >= low) & (values < high)] for low, high in pairwise(edges)]
    return [f"{group.mean():.0%} ({len(group)})" if len(group) >= 5 else "-" for group in groups]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="a labelled folder of real scans")
    parser.add_argument("--plot", type=Path, help="draw precision against recall here")
    parser.add_argument("--scans", type=int, default=200, help="simulated, for each sensor")
    arguments = parser.parse_args()
    tune_for_scans()
    (chair,) = load_models("chair")
    runs = parts([labelled for _, labelled in read_labelled(arguments.real)], chair)
    if arguments.plot:
        draw(runs, arguments.plot)
    print(parts_table(runs), *recall_tables(chair, arguments.scans), sep="\n\n")


if __name__ == "__main__":
    main()
