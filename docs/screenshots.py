"""Draws every picture in the docs by driving the real window.

    python docs/screenshots.py OUT_DIR [--dark] [--scale 2] [--all]

`--all` adds views that the docs do not show, for looking the app over. No display is needed.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from PySide6.QtWidgets import QApplication

from engine.opening import Origin
from engine.samples import Pattern
from gui.launch import prepare
from gui.theme import LOOK
from tests.driver import THREE, Driver

WINE_AXES = {"x": "total_sulfur_dioxide", "y": "fixed_acidity"}


def explore(app):
    app.files.welcome()
    app.settle().state.notify(None)
    app.configure(k=15).rest()


def parallel(app):
    app.open("sample:cancer").configure(scaling="minmax", k=21).menu("Parallel Coordinates")


def rule(app):
    app.open("sample:wine").state.show(**WINE_AXES)
    app.settle().press("Use only these two").press("Beat the model")
    app.click(app.plot, app.at(75, 10))
    app.press("Horizontal line")
    app.click(app.plot, app.at(200, 8.5))


def judge(app):
    app.open("sample:cancer").tab("evaluate")
    scores = app.settle().window.page("evaluate").judge.scores.per_class
    app.hover(scores, app.cell(scores, 2, 1))


def tune(app):
    app.open("sample:cancer").tab("evaluate")
    app.press("Tune k and settings").press("Find best settings")


def data(app):
    app.open("sample:penguins").tab("data")


def digits(app):
    app.tab("digits")
    app.draw(THREE)


def arithmetic(app):
    explore(app)
    return app.configure(k=5).press("Show the arithmetic").explore.arithmetic


def components(app):
    app.open("sample:cancer").menu("Principal Components")
    matrix = app.explore.scores.card.matrix
    app.click(matrix, matrix.cell_box(0, 1).center()).press("Next row")


def scaled(app):
    explore(app)
    app.configure(metric="manhattan").menu("Scaled Axes").menu("Zoom to the Neighborhood")


def categories(app):
    app.open("sample:penguins").state.show(x="island", y="bill_length_mm")


def errors(app):
    app.open("sample:wine").state.show(**WINE_AXES)
    app.settle().press("Use only these two").menu("Errors")


def painting(app):
    app.menu("Blank Plot")
    for name, start in (("A", 2), ("B", 5), ("C", 8)):
        app.type(app.explore.tools.brush.lineEdit(), name)
        app.drag(
            app.plot, [app.at(start + (y - 5) ** 2 / 12, y) for y in [n / 4 for n in range(4, 38)]]
        )


def moons(app):
    app.menu("Generated Moons")


def regression(app):
    app.open("sample:penguins").choose(app.sidebar.target, "body_mass_g")


def judge_regression(app):
    regression(app)
    app.tab("evaluate")


def many_classes(app):
    rows = (
        f"{n % 24 + n * 7 % 13 / 5},{n * 5 % 17},Enterprise customer tier {n % 24}"
        for n in range(1200)
    )
    app.files.read(Origin(pasted="\n".join(["spend,visits,label", *rows])))


def judge_many_classes(app):
    many_classes(app)
    app.settle().tab("evaluate")


def crowd(app):
    app.files.generate(Pattern("moons", 300_000))


def lesson(app):
    app.window.lessons.start(Path(__file__).parents[1] / "resources/lessons/2-why-scale.toml")


IN_DOCS = explore, parallel, rule, judge, tune, data, digits
OTHERS = (
    arithmetic,
    components,
    scaled,
    categories,
    errors,
    painting,
    moons,
    regression,
    judge_regression,
    many_classes,
    judge_many_classes,
    crowd,
    lesson,
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="OUT_DIR")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--all", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            KNN_EXPLORER_HOME=home, QT_SCALE_FACTOR=arguments.scale, QT_QPA_PLATFORM="offscreen"
        )
        application = QApplication([])
        prepare(application)
        LOOK.choose("dark" if arguments.dark else "light")
        for scene in IN_DOCS + OTHERS * arguments.all:
            app = Driver()
            subject = scene(app) or app.window
            app.settle().until(
                lambda app=app: app.state.idle and not app.window.status.progress.isVisible()
            )
            subject.grab().save(str(arguments.folder / f"{scene.__name__}.png"))
            app.close()


if __name__ == "__main__":
    main()
