import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication, QImage

from engine.digits.references import TRAINING_FILE, load
from gui.digits.examples import ExamplesWindow
from tests.driver import THREE

SMALL_THREE = [(x / 3 + 1, y / 3 + 1) for x, y in THREE]
ZIGZAG = [(4, 4), (24, 6), (4, 12), (24, 14), (4, 22), (24, 24), (14, 3)]


@pytest.fixture
def desk(app):
    app.page = app.tab("digits")
    app.verdict = app.page.reading.verdict
    return app.settle()


def test_a_drawn_three_reads_as_three(desk):
    assert (desk.verdict.answer, desk.page.reading.gallery.count()) == ("", 0)
    desk.draw(THREE)
    assert (desk.verdict.answer, desk.page.reading.gallery.count()) == ("3", 5)
    assert desk.press("Clear").verdict.answer == ""
    assert desk.press("Undo").verdict.answer == "3"


def test_without_centering_a_small_digit_is_lost(desk):
    assert desk.draw(SMALL_THREE).verdict.answer == "3"
    assert desk.press("Center and size").verdict.answer != "3"


def test_a_cell_tells_its_value_and_place(desk):
    canvas = desk.draw([(2.5, 1.5), (9, 1.5)]).page.drawing.canvas
    desk.hover(canvas, canvas.box().topLeft() + QPointF(4.5, 1.5) * (canvas.box().width() / 28))
    assert desk.page.drawing.cell.text() == "Row 2, column 5 is pixel 33 of 784: 255"


def test_a_taught_shape_is_read_at_once_and_by_the_next_window(desk, windows):
    assert desk.draw(ZIGZAG).verdict.answer == "Not sure"
    assert desk.press("6", desk.page.drawing).verdict.answer == "6"
    other = windows()
    verdict = other.tab("digits").reading.verdict
    other.draw(ZIGZAG)
    assert verdict.answer == "6"
    review = other.press("Your examples (1)").window.findChild(ExamplesWindow)
    other.click(review.gallery, review.gallery.visualItemRect(review.gallery.item(0)).center())
    other.press("Delete", review)
    assert verdict.answer == "Not sure"


def test_a_cell_of_the_matrix_shows_its_digits_and_their_neighbors(desk):
    desk.choose(desk.window.digit_settings.references, 500)
    mnist, scores = desk.page.mnist, desk.state.digits.scores.value
    desk.click(mnist.matrix, mnist.matrix.cell_box(7, 7).center())
    assert mnist.gallery.count() == mnist.matrix.matrix.counts[7, 7]
    desk.click(mnist.gallery, mnist.gallery.visualItemRect(mnist.gallery.item(0)).center())
    assert desk.verdict.answer == "7"
    desk.type(desk.window.digit_settings.k, "15")
    assert desk.page.reading.gallery.count() == 15
    assert desk.state.digits.scores.value is scores


def test_pictures_open_and_paste(desk, tmp_path, write):
    photo = Image.new("RGB", (600, 800), (200, 190, 170))
    ImageDraw.Draw(photo).line([(20 * x, 25 * y) for x, y in THREE], (30, 30, 60), 22, "curve")
    photo.save(tmp_path / "three.jpg")
    assert desk.open(tmp_path / "three.jpg").verdict.answer == "3"
    QGuiApplication.clipboard().setImage(QImage(str(tmp_path / "three.jpg")))
    assert desk.press("Clear").menu("Paste Cells or a Picture").verdict.answer == "3"
    assert "not a PNG, JPEG" in desk.open(write("words", "fake.png")).window.banner.text.text()


def test_own_images_serve_with_their_own_labels(desk, write, user):
    mnist = load(TRAINING_FILE, 400)
    names = np.array(["zero", "one", "two", "three", *"456789"])[mnist.labels]
    lines = (
        ",".join([name, *map(str, image.ravel())])
        for name, image in zip(names, mnist.images, strict=True)
    )
    user.path = write("\n".join([",".join(["label", *(f"p{n}" for n in range(784))]), *lines]))
    assert desk.menu("Use Your Own Digit Images").draw(THREE).verdict.answer == "three"
    user.path = write("a,b\n1,x\n2,y\n", "small.csv")
    assert (
        "does not hold images" in desk.menu("Use Your Own Digit Images").window.banner.text.text()
    )


def test_the_command_reads_as_the_canvas_does(desk, write, cli, digit_cache, monkeypatch):
    monkeypatch.setattr("engine.commands.cache_folder", lambda: digit_cache)
    desk.draw(ZIGZAG).press("6", desk.page.drawing)
    lines = "\n".join(
        f'{{"strokes": [{[list(p) for p in stroke]}]}}' for stroke in (THREE, ZIGZAG, [])
    )
    assert cli.json("digits", write(lines, "pen.jsonl"))["predictions"] == [3, 6, None]
