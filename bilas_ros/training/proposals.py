"""Trains what proposes windows to the verifier: the top-down weights and the metric cascade."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import torch

from bilas_ros.attention.top_down import (
    MAPS,
    Sought,
    TopDownWeights,
    feature_maps,
    plan_saliency,
    salient_cells,
)
from bilas_ros.classifier.cascade import Cascade, score_patches
from bilas_ros.classifier.guided import candidates, near
from bilas_ros.classifier.patches import patches
from bilas_ros.core.arrays import Array
from bilas_ros.core.errors import BilasError
from bilas_ros.core.plan import places_of, plans_of
from bilas_ros.core.target import Target
from bilas_ros.core.view import View
from bilas_ros.training.boosting import train_cascade
from bilas_ros.training.examples import Example

_CUES = 32
_CELLS_PER_SCAN = 120  # of those that are no object
_CLEAR_OF_OBJECTS = 0.15  # m
_POSITIVES = 8000


def _on_and_off(example: Example, places: Array) -> tuple[Array, Array]:
    """The indices of the places nearest each object's centre, and of those clear of all."""
    nearest, outside = example.nearest(places)
    on = [np.zeros(0, int)]
    for number in np.flatnonzero(example.recognisable):
        own = np.flatnonzero((nearest == number) & (outside < 0.05))
        distances = np.hypot(*(places[own] - example.labels[number].box.center[:2]).T)
        on.append(own[distances < distances.min(initial=np.inf) + 0.12])
    return np.concatenate(on), np.flatnonzero(outside > _CLEAR_OF_OBJECTS)


def _roughly_floored(example: Example, rng: np.random.Generator) -> View:
    return replace(example.view(), floor_z=example.rough_floor(rng))


def train_top_down(examples: Sequence[Example], target: Target, rng: np.random.Generator) -> Sought:
    maps, truths = [], []
    for example in examples:
        [plan] = plans_of(_roughly_floored(example, rng))
        cells = plan.cells_under(target.height)
        on, off = _on_and_off(example, places_of(cells))
        off = rng.permutation(off)[:_CELLS_PER_SCAN]
        maps.append(feature_maps(plan, cells[np.concatenate([on, off])], target).T)
        truths.append(np.repeat(np.array([1, 0], np.float32), [len(on), len(off)]))
    inputs, wanted = torch.from_numpy(np.vstack(maps)), torch.from_numpy(np.concatenate(truths))
    if wanted.sum() < 20:
        raise BilasError(
            f"the simulated sensors hardly saw the {target.name}: it is too thin or too large"
        )
    mean, spread = inputs.mean(0), inputs.std(0) + 0.02
    hidden, output = torch.nn.Linear(MAPS, _CUES), torch.nn.Linear(_CUES, 1)
    steps = min(12_000, len(inputs) // 30)
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(inputs), (1024,))
        logits = output(hidden((inputs[batch] - mean) / spread).relu())[:, 0]
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted[batch]).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        of_maps = torch.column_stack([hidden.weight / spread, hidden(-mean / spread)])
        of_cues = torch.cat([output.weight[0], output.bias])
    return Sought(target.name, target.size, TopDownWeights(of_maps.numpy(), of_cues.numpy()))


def focused_places(view: View, sought: Sought, least_saliency: float = 0.2) -> Array:
    """The windows round the top-down foci: more than the search takes, to learn from."""
    [plan] = plans_of(view)
    places = places_of(plan.cells_under(sought.height))
    foci = places_of(salient_cells(plan_saliency([plan], sought), sought, least_saliency))
    return places[near(places, foci, sought.focus_radius)]


def train_metric_cascade(
    examples: Sequence[Example], sought: Sought, rng: np.random.Generator
) -> Cascade:
    def windows(example: Example, of_objects: bool) -> Array:
        view = _roughly_floored(example, rng)
        places = focused_places(view, sought)
        on, off = _on_and_off(example, places)
        chosen = rng.permutation(on)[: 2 * len(example.labels)] if of_objects else off
        return patches(view, plans_of(view)[0].floor_z, places[chosen], sought)

    def mine(cascade: Cascade, count: int) -> Array:
        found = []
        for example in islice(supply, len(examples)):
            others = windows(example, of_objects=False)
            found.append(rng.permutation(others[np.isfinite(score_patches(cascade, others))])[:8])
            count -= len(found[-1])
            if count <= 0:
                break
        return np.concatenate(found)

    supply = cycle(examples)
    positives = np.concatenate([windows(example, of_objects=True) for example in examples])
    return train_cascade(
        rng.permutation(positives)[:_POSITIVES],
        mine,
        rng,
        stages=6,
        hit_rate=0.975,
        negatives=8000,
        max_stumps=120,
    )


def propose(example: Example, sought: Sought, cascade: Cascade) -> Array:
    """Places like those that the verifier is asked about, but less salient and less centred."""
    view = example.view()
    places = focused_places(view, sought, least_saliency=0.08)
    return candidates(view, example.floor_z, places, sought, cascade, 1.1 * sought.focus_radius)
