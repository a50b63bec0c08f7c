"""The paper's claim that attention pays as classes are added: time against their number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmark.measuring import SWEEP, Row, cpu_ms, scans, sweep_views
from bilas_ros.attention.stage import attend
from bilas_ros.classifier.model import Model
from bilas_ros.classifier.stage import classify
from bilas_ros.core.settings import Settings
from bilas_ros.core.view import View
from bilas_ros.models.files import load_models
from bilas_ros.models.names import SHIPPED
from bilas_ros.pipeline import Recognizer

COUNTS = (1, 2, 3, 4, 6, 8, 10)
METHODS = ("paper", "guided")
Curves = dict[tuple[str, bool], list[float]]  # ms by method and by whether it is exhaustive


def class_rows(plot: Path | None) -> Iterator[Row]:
    names = ",".join(sorted(path.stem for path in SHIPPED.glob("*.npz")))
    shipped = islice(cycle(load_models(names)), max(COUNTS))
    models = [replace(model, name=f"class {number}") for number, model in enumerate(shipped)]
    curves = {
        (method, exhaustive): [
            _search_ms(models[:count], Settings(method=method, exhaustive=exhaustive))
            for count in COUNTS
        ]
        for method, exhaustive in product(METHODS, (False, True))
    }
    if plot:
        _draw(curves, plot)
    one_focus = Settings(method="paper", bottom_up_foci=1)
    focused = [_search_ms(models[:count], one_focus) for count in COUNTS]
    full = np.polyfit(COUNTS, curves["paper", True], 1)[0]
    for foci, times in (
        ("one focus, as in the paper", focused),
        ("five foci", curves["paper", False]),
    ):
        added = np.polyfit(COUNTS, times, 1)[0]
        measured = f"{added:.2f} ms: {added / full:.0%} of an exhaustive search"
        yield Row(f"An added class, `paper`, {foci}", measured, "", "30%", added <= 0.3 * full)
    one, every = (
        cpu_ms(Recognizer(Settings(classes=classes)).recognize, scans(SWEEP)).mean()
        for classes in ("chair", names)
    )
    measured = f"{every:.2f} ms: {every / one:.1f} times `chair` alone"
    yield Row(f"Cloud to detections, `{names}`", measured, "", "2 times", every <= 2 * one)


def _search_ms(models: Sequence[Model], settings: Settings) -> float:
    def search(view: View) -> None:
        foci = () if settings.exhaustive else attend(view, models, settings).foci
        classify(view, foci, models, settings)

    return float(cpu_ms(search, sweep_views()[:6], 1).mean())


def _draw(curves: Curves, path: Path) -> None:
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, method in zip(figure.subplots(1, 2), METHODS, strict=True):
        axes.plot(COUNTS, curves[method, True], "s--", color="0.4", label="exhaustive")
        axes.plot(COUNTS, curves[method, False], "o-", label="attention, then its foci")
        axes.set(title=method, xlabel="classes", ylabel="ms a sweep", xticks=COUNTS, ylim=(0, None))
        axes.legend()
    figure.savefig(path, dpi=100)
