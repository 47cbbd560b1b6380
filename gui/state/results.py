"""Everything that follows from the open table, as a chain of stages.

dataset → recipe → model → neighbors → evaluation
                 ↘ scene → cloud → sight        model + scene → map
"""

from collections.abc import Callable
from dataclasses import replace

from engine import checks, evaluation, tuning
from engine.arrays import Floats, Ints
from engine.columns import Described, describe_columns, sort_order
from engine.dataset import Dataset, prepare
from engine.document import Document, TestPoint
from engine.evaluation import Evaluation
from engine.explore.cloud import MOST_MARKERS, Cloud, Markers, Raster, gather_cloud, look_at
from engine.explore.decision_map import (
    DecisionMap,
    Grid,
    draw_every_k,
    draw_own_rule,
    refine_map,
)
from engine.explore.probe import USUAL_K, Explanation, explain_point, raw_point, reach_for
from engine.explore.profiles import Profiles, trace_profiles
from engine.explore.scene import Scene, lay_out
from engine.explore.section import Slice
from engine.folds import OBJECTIVES
from engine.jobs import Job
from engine.model import Model, Recipe
from engine.neighbors import Neighbors
from engine.own_rule import score_own_rule
from engine.scores import Matrix
from engine.settings import Settings
from engine.table import match_labels
from engine.votes import Rule
from gui.state.session import Focus
from gui.state.stages import Call, Graph, Stage, Waiting, call

# The window goes on asking, so a model is built as for this many queries.
REUSE = 10_000
MANY_SCORED = 20_000
# Importances start by themselves up to this many training cells.
QUICK_CELLS = 200_000
# A map for every k is drawn ahead if one for a single k took less than this many seconds.
QUICK_MAP = 1.0


class Results:
    def __init__(
        self, graph: Graph, document: Callable[[], Document | None], focus: Callable[[], Focus]
    ) -> None:
        self._open_document, self._focus = document, focus
        self._reach = USUAL_K
        self._cut: tuple[Scene, TestPoint, Slice] | None = None
        first = len(graph.stages)
        self.dataset = Stage(graph, self._plan_dataset, "Splitting the rows")
        self.recipe = Stage(graph, self._plan_recipe, "Scaling")
        self.model = Stage(graph, self._plan_model, "Preparing the search")
        self.explanation = Stage(graph, self._plan_explanation, "Searching", follows=True)
        self.scene = Stage(graph, self._plan_scene, "Laying out the plot")
        self.neighbors = Stage(graph, self._plan_neighbors, "Finding neighbors for every k")
        self.evaluation = Stage(graph, self._plan_evaluation, "Scoring")
        self.cloud = Stage(graph, self._plan_cloud)
        self.sight = Stage(graph, self._plan_sight, follows=True)
        self.profiles = Stage(graph, self._plan_profiles)
        self.every_map = Stage(graph, self._plan_every_map)
        self.map = Stage(graph, self._plan_map, "Drawing the map")
        self.rival = Stage(graph, self._plan_rival, "Scoring")
        self.own_matrix = Stage(graph, self._plan_own_matrix, follows=True)
        self.findings = Stage(graph, self._plan_findings)
        self.curve = Stage(graph, self._plan_curve, "Trying every k")
        self.training_curve = Stage(graph, self._plan_training_curve, "Scoring the training rows")
        self.contenders = Stage(graph, self._plan_contenders, "Comparing settings")
        self.importances = Stage(graph, self._plan_importances, "Weighing the features")
        self.suspects = Stage(graph, self._plan_suspects, "Looking for mislabels")
        self.columns = Stage(graph, self._plan_columns)
        self.order = Stage(graph, self._plan_order, "Sorting")
        self._stages = graph.stages[first:]

    def forget(self) -> None:
        """For a new table, beside which the old pictures would only mislead."""
        self._cut = None
        for stage in self._stages:
            stage.forget()

    @property
    def document(self) -> Document:
        document = self._open_document()
        if document is None:
            raise Waiting
        return document

    @property
    def _settings(self) -> Settings:
        return self.document.settings

    def _positive(self) -> str | None:
        """An edit may have removed the class that was chosen."""
        chosen, classes = self._settings.positive, self.dataset.need().classes
        return chosen if chosen is not None and match_labels([chosen], classes)[0] >= 0 else None

    def _rule(self) -> Rule:
        settings = self._settings
        if settings.threshold is None:
            return settings.rule
        return evaluation.rule_for(
            self.dataset.need(), replace(settings, positive=self._positive())
        )

    def _has_target(self) -> bool:
        return self._settings.task != "similar"

    def _plan_dataset(self) -> Call[Dataset]:
        document = self.document
        rows = document.settings.rows
        return call(prepare, document.table, rows, document.test_table, document.edits)

    def _plan_recipe(self) -> Call[Recipe]:
        return call(_learn, self.dataset.need(), self._settings.scaling)

    def _plan_model(self) -> Call[Model]:
        return call(Model, self.recipe.need(), self._settings.distance, REUSE)

    def _plan_explanation(self) -> Call[Explanation]:
        inputs = self.model.need(), self._rule(), self.document.point
        return call(explain_point, *inputs, earlier=self.explanation.value)

    def _plan_scene(self) -> Call[Scene]:
        view = self.document.view
        inputs = self.recipe.need(), view.x, view.y, view.picture == "components", view.scaled
        return call(lay_out, *inputs, earlier=self.scene.value)

    def _plan_neighbors(self) -> Call[Neighbors | None] | None:
        if not self._has_target():
            return None
        if not self.model.current:
            self._reach = USUAL_K
        self._reach = max(self._reach, reach_for(self._settings.k))
        model = self.model.need()
        wanted = not _is_large(model) or self.evaluation.fresh is not None
        return call(evaluation.search_ahead, model, self._reach + 1, wanted=wanted)

    def _plan_evaluation(self) -> Call[Evaluation] | None:
        """A large table gets its first matrix from a search of its own, which is shallower."""
        if not self._has_target():
            return None
        model = self.model.need()
        found = self.neighbors.fresh if _is_large(model) else self.neighbors.need()
        return call(_score, model, self._rule(), self._positive(), found=found)

    def _plan_cloud(self) -> Call[Cloud]:
        rows = self.document.view.rows if self._has_target() else "train"
        scored = self.evaluation.need() if rows == "errors" else None
        return call(gather_cloud, self.scene.need(), rows, scored)

    def _plan_sight(self) -> Call[Markers | Raster]:
        cloud, grid = self.cloud.need(), self._focus().grid
        if len(cloud) <= MOST_MARKERS:
            return call(look_at, cloud, None)
        return call(look_at, cloud, grid, wanted=grid is not None)

    def _plan_profiles(self) -> Call[Profiles] | None:
        if self.document.view.picture != "parallel":
            return None
        return call(trace_profiles, self.recipe.need())

    def _slice(self) -> tuple[Slice, Grid] | None:
        document, focus = self.document, self._focus()
        shown = document.view.map or focus.mode == "rule"
        if not (shown and focus.grid and self._has_target()) or document.view.picture == "parallel":
            return None
        scene, point = self.scene.need(), document.point
        if self._cut is None or self._cut[:2] != (scene, point):
            self._cut = scene, point, Slice.through(scene.plane, raw_point(scene.recipe, point))
        return self._cut[2], focus.grid

    def _plan_every_map(self) -> Call[DecisionMap | None] | None:
        place, focus = self._slice(), self._focus()
        if place is None:
            return None
        drawn = self.map.value if self.map.current else None
        quick = drawn is not None and drawn.seconds < QUICK_MAP
        wanted = quick and self._at_leisure() and focus.tab == "explore" and focus.mode == "explore"
        rule = replace(self._rule(), k=USUAL_K)
        return call(draw_every_k, self.model.need(), rule, *place, wanted=wanted)

    def _plan_map(self) -> Call[DecisionMap] | None:
        place, focus = self._slice(), self._focus()
        if place is None:
            return None
        if focus.mode == "rule" and self.dataset.need().classes:
            return call(draw_own_rule, self.document.own_rule, *place)
        ahead = self.every_map.value if self.every_map.current else None
        inputs = self.model.need(), self._rule(), *place
        return call(refine_map, *inputs, wanted=focus.tab == "explore", every_k=ahead)

    def _plan_rival(self) -> Call[Evaluation] | None:
        focus = self._focus()
        if focus.mode != "rule" or not focus.rule_on_training or not self.dataset.need().classes:
            return None
        inputs = self.model.need(), self._rule(), self._positive()
        return call(evaluation.evaluate_on_training_rows, *inputs)

    def _plan_own_matrix(self) -> Call[Matrix] | None:
        focus = self._focus()
        if focus.mode != "rule" or not (dataset := self.dataset.need()).classes:
            return None
        part = dataset.train if focus.rule_on_training else dataset.scored
        positive = evaluation.positive_class(dataset, self._positive())
        return call(score_own_rule, self.recipe.need(), part, positive, self.document.own_rule)

    def _plan_findings(self) -> Call[list[checks.Finding]]:
        inputs = self.recipe.need(), self._settings.balance
        return call(checks.check_data, *inputs, wanted=self._at_leisure() or self._on("data"))

    def _at_leisure(self) -> bool:
        return self._focus().resting and self.evaluation.current

    def _on(self, tab: str, page: str | None = None) -> bool:
        focus = self._focus()
        return focus.tab == tab and page in (None, focus.page)

    def _trial(self, k: int) -> tuning.Trial:
        settings, focus = self._settings, self._focus()
        objectives = OBJECTIVES[settings.task]
        objective = focus.objective if focus.objective in objectives else next(iter(objectives))
        rule = replace(settings.rule, k=k)
        return tuning.Trial(settings.scaling, settings.distance, rule, focus.folds, objective)

    def _plan_curve(self) -> Call[tuning.Curve] | None:
        if not self._has_target():
            return None
        trial, wanted = self._trial(self._focus().max_k), self._on("evaluate", "tune")
        return call(tuning.tune, self.dataset.need(), trial, wanted=wanted)

    def _plan_training_curve(self) -> Call[Floats] | None:
        if not self._has_target():
            return None
        trial, wanted = self._trial(self._focus().max_k), self._on("evaluate", "tune")
        inputs = self.model.need(), trial.rule, trial.objective
        return call(tuning.training_scores, *inputs, wanted=wanted)

    def _plan_contenders(self) -> Call[list[tuning.Contender]] | None:
        focus = self._focus()
        if not self._has_target() or focus.comparing is not self.dataset.need():
            return None
        # It tries these itself, so applying one of its rows must not start it again.
        trial = self._trial(focus.max_k)
        rule = replace(trial.rule, weights="uniform")
        trial = replace(trial, scaling="zscore", metric=Settings().distance, rule=rule)
        return call(tuning.compare_settings, focus.comparing, trial)

    def _plan_importances(self) -> Call[list[tuning.Importance]] | None:
        if not self._has_target():
            return None
        dataset = self.dataset.need()
        width = len(dataset.features.names)
        quick = len(dataset.train) * width <= QUICK_CELLS and width <= 60
        if not quick and self._focus().weighing is not dataset:
            return None
        trial, wanted = self._trial(self._settings.k), self._on("evaluate", "tune")
        return call(tuning.importances, dataset, trial, wanted=wanted)

    def _plan_suspects(self) -> Call[evaluation.Suspects] | None:
        if self._settings.task != "classify":
            return None
        wanted = self._on("evaluate", "judge") and self._focus().listing == "suspects"
        return call(evaluation.find_suspects, self.model.need(), self._settings.k, wanted=wanted)

    def _plan_columns(self) -> Call[Described]:
        document = self.document
        return call(describe_columns, document.table, document.edits, wanted=self._on("data"))

    def _plan_order(self) -> Call[Ints]:
        return call(sort_order, self.columns.need(), self._focus().sort, wanted=self._on("data"))


def _is_large(model: Model) -> bool:
    return len(model.dataset.scored) > MANY_SCORED


def _learn(dataset: Dataset, method: str, job: Job) -> Recipe:
    """Also fills the caches that views read, which could otherwise cost them a frame."""
    recipe = Recipe.learn(dataset, method, job)
    _ = recipe.typical, dataset.filled_cells, dataset.value_range, dataset.outcomes.sizes
    return recipe


def _score(
    model: Model, rule: Rule, positive: str | None, found: Neighbors | None, job: Job
) -> Evaluation:
    scored = evaluation.evaluate(model, rule, positive, found, job)
    _ = (scored.matrix, scored.baseline, scored.curves) if model.dataset.classes else ()
    _ = scored.mistakes
    return scored
