from dataclasses import replace

import numpy as np
import pytest

from engine.commands import load, model_of
from engine.distance import ORDERS
from engine.document import TestPoint
from engine.explore.cloud import gather_cloud, look_at
from engine.explore.decision_map import Grid, draw_every_k, draw_map, refine_map
from engine.explore.outline import outline
from engine.explore.probe import explain_point, raw_point
from engine.explore.scene import best_axes, lay_out
from engine.explore.section import Slice
from engine.votes import KERNELS, Rule

POINT = TestPoint({"body_mass_g": 3900.0, "island": "Dream"})


def penguins(**given):
    return model_of(load("sample:penguins", given))


def grid_over(scene, side):
    return Grid(scene.low[0], scene.high[0], scene.low[1], scene.high[1], side, side)


@pytest.mark.parametrize("metric", ORDERS)
@pytest.mark.parametrize("axes", [("bill_length_mm", "bill_depth_mm"), ("sex", "year"), None])
def test_the_map_is_the_prediction_at_each_cell(metric, axes):
    model, rule = penguins(metric=metric), Rule(6)
    scene = lay_out(model.recipe, *(axes or (None, None)), components=axes is None)
    grid, raw = grid_over(scene, 24), raw_point(model.recipe, POINT)
    drawn = refine_map(model, rule, Slice.through(scene.plane, raw), grid)
    assert drawn.grid == grid
    for cell in range(0, 24 * 24, 17):
        values = scene.plane.values_at(raw, grid.centers(slice(cell, cell + 1))[0], np.zeros(2))
        clicked = explain_point(model, rule, TestPoint(POINT.values | values))
        assert clicked.votes.winner[0] == drawn.answers.flat[cell]


@pytest.mark.parametrize("weights", KERNELS)
def test_the_map_drawn_ahead_is_the_map_for_each_k(weights):
    model = penguins()
    scene = lay_out(model.recipe, None, None)
    place = Slice.through(scene.plane, raw_point(model.recipe, POINT)), grid_over(scene, 20)
    ahead = draw_every_k(model, Rule(50, weights), *place)
    for k in (1, 4, 50):
        assert np.array_equal(
            ahead.layer(k).answers, draw_map(model, Rule(k, weights), *place).answers
        )


@pytest.mark.parametrize("metric", ORDERS)
def test_the_parts_add_up_to_the_distance(metric):
    explained = explain_point(penguins(metric=metric), Rule(9), POINT)
    assert explained.parts.sum(axis=1) == pytest.approx(explained.distances)


@pytest.mark.parametrize("metric", ORDERS)
@pytest.mark.parametrize("components", [False, True])
def test_the_outline_is_as_far_as_the_last_neighbor(metric, components):
    model = penguins(metric=metric)
    plane = lay_out(model.recipe, "bill_length_mm", "body_mass_g", components).plane
    explained = explain_point(model, Rule(5), POINT)
    edge = plane.move(explained.probe.raw, outline(plane, explained))
    assert explained.probe.distances_to(edge) == pytest.approx(explained.distances[-1], rel=1e-3)


def test_the_best_axes_are_a_pair_that_only_works_together(write):
    noise = np.random.default_rng(0).normal(size=(400, 5))
    rows = (",".join([*map(str, row), "yes" if row[1] > row[3] else "no"]) for row in noise)
    model = model_of(load(str(write("\n".join(["a,b,c,d,e,label", *rows]))), {}))
    assert set(best_axes(model.recipe)) == {"b", "d"}


def test_piles_are_counted_however_many_rows_they_hold(write):
    rows = "".join(f"{n % 3},{n % 2},{'xy'[n % 5 == 0]}\n" for n in range(12_000))
    document = load(str(write("a,b,label\n" + rows)), {"test_size": 0.0})
    scene = lay_out(model_of(document).recipe, "a", "b")
    grid = replace(grid_over(scene, 300), right=3, top=2)
    assert look_at(gather_cloud(scene, "train"), grid).counts.tolist() == [2000] * 6
