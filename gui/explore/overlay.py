"""What is painted over the rows: the test point, its neighborhood, counts and the legend."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QLinearGradient, QPainter

from engine.arrays import Floats, Ints
from engine.explore.cloud import Markers
from engine.explore.outline import outline
from engine.explore.plane import Plane
from engine.explore.probe import Explanation
from engine.words import even_number, short_number
from gui.theme import color
from gui.widgets.drawing import CENTER, NO_BRUSH, NO_PEN, RIGHT, fill, pen, polygon, sized, write
from gui.widgets.plot import Frame
from gui.widgets.styles import Styles, styles_of

MOST_LABELS = 25
MOST_COUNTS = 120
# Where a label may go: pixels from its neighbor, and the turn from straight outward.
LABEL_SPOTS = [(far, turn) for far in (9, 24, 42, 62) for turn in (0, 0.7, -0.7, 1.4, -1.4)]


@dataclass(frozen=True, eq=False)
class Neighborhood:
    """An explanation, laid on the plot's axes."""

    explained: Explanation
    center: Floats  # [2]
    places: Floats  # [neighbors, 2]
    edge: Floats | None

    @classmethod
    def on(cls, plane: Plane, explained: Explanation) -> "Neighborhood":
        places = plane.place(explained.raw, explained.truth)
        return cls(
            explained, plane.place(explained.probe.raw)[0], places, outline(plane, explained)
        )


def paint_neighborhood(
    painter: QPainter, at: Frame, near: Neighborhood, hovered: int | None
) -> None:
    explained, center = near.explained, at.point(*near.center)
    styles = styles_of(explained.model.dataset)
    points = [QPointF(x, y) for x, y in at.pixels(near.places).tolist()]
    if near.edge is not None:
        edge = at.pixels(near.edge)
        # Dashing a line that runs far off the screen takes Qt a long time.
        painter.setPen(pen(color("text", 0.6), 1, dashed=bool(np.abs(edge).max() < 5000)))
        painter.setBrush(NO_BRUSH)
        painter.drawPolyline(polygon(edge))
    many = len(points) > 60
    painter.setPen(pen(color("text", 0.25 if many else 0.65), 1))
    painter.drawLines([QLineF(center, point) for point in points])
    if not many:
        # Halos lift the neighbors out of a crowd of their own color.
        painter.setPen(NO_PEN)
        painter.setBrush(color("surface", 0.85))
        for point in points:
            painter.drawEllipse(point, 9.0, 9.0)
    slots = styles.slots(explained.truth).tolist()
    # A neighbor that has only a share of a place gets a broken edge.
    edges = pen("text", 1 if many else 1.4), pen("text", 1, dashed=True)
    for point, slot, place in reversed(
        list(zip(points, slots, explained.places.tolist(), strict=True))
    ):
        styles.paint(painter, slot, point, 8 if many else 11, edges[place < 1])
    painter.setFont(sized(painter.font(), 0.88))
    _paint_distances(painter, at.box, center, points[:MOST_LABELS], explained.distances)
    if hovered is not None and hovered < len(points):
        painter.setPen(pen("accent", 2.5))
        painter.drawLine(center, points[hovered])
        styles.paint(painter, slots[hovered], points[hovered], 16, pen("accent", 3))
    paint_test_point(painter, center)


def paint_test_point(painter: QPainter, center: QPointF, size: float = 1.0) -> None:
    painter.setPen(pen("surface", 2 * size))
    painter.setBrush(color("text"))
    painter.drawEllipse(center, 7.5 * size, 7.5 * size)
    painter.setPen(NO_PEN)
    painter.setBrush(color("surface"))
    painter.drawEllipse(center, 2.6 * size, 2.6 * size)


def _paint_distances(
    painter: QPainter, view: QRectF, center: QPointF, points: list[QPointF], distances: Floats
) -> None:
    """Each label takes the nearest free spot. One that finds none is left to the table."""
    metrics = painter.fontMetrics()
    taken = [QRectF(point.x() - 6, point.y() - 6, 12, 12) for point in (center, *points)]
    for number, point in enumerate(points):
        if not view.contains(point):
            continue
        text = even_number(distances[number])
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 6, metrics.height())
        step = point - center
        outward = math.atan2(step.y(), step.x()) if step.manhattanLength() > 1 else number
        for far, turn in LABEL_SPOTS if len(points) <= 15 else LABEL_SPOTS[:3]:
            across, down = math.cos(outward + turn), math.sin(outward + turn)
            box.moveCenter(
                point + QPointF(across * (far + box.width() / 2), down * (far + box.height() / 2))
            )
            if view.contains(box) and not any(map(box.intersects, taken)):
                if far > LABEL_SPOTS[0][0]:
                    painter.setPen(pen(color("text", 0.3)))
                    painter.drawLine(
                        point + QPointF(across, down) * 7, point + QPointF(across, down) * far
                    )
                fill(painter, box, color("surface", 0.88))
                write(painter, box, text, "text", CENTER)
                taken.append(QRectF(box))
                break


def paint_pile_counts(painter: QPainter, at: Frame, markers: Markers) -> None:
    """The largest piles first, and only while there are few enough in view to read."""
    places = markers.places[markers.piles]
    seen: Ints = markers.piles[((places >= at.low) & (places <= at.high)).all(axis=1)]
    if len(seen) > MOST_COUNTS:
        return
    seen = seen[np.argsort(-markers.counts[seen], kind="stable")]
    painter.save()
    painter.setFont(sized(painter.font(), 0.8))
    painter.setPen(color("muted"))
    taken: list[QRectF] = []
    for (x, y), count in zip(
        at.pixels(markers.places[seen]).tolist(), markers.counts[seen].tolist(), strict=True
    ):
        text = f"×{count:,}"
        box = QRectF(x + 7, y - 14, 6 * len(text), 10)
        if not any(map(box.intersects, taken)):
            painter.drawText(box.bottomLeft(), text)
            taken.append(box)
    painter.restore()


def paint_legend(painter: QPainter, box: QRectF, styles: Styles, note: str = "") -> None:
    measure, x, y = painter.fontMetrics().horizontalAdvance, box.left(), box.center().y()

    def words(text: str, ink: str = "text") -> None:
        nonlocal x
        width = min(measure(text), 130)
        write(painter, QRectF(x, box.top(), width, box.height()), text, ink)
        x += width + 12

    paint_test_point(painter, QPointF(x + 6, y), 0.75)
    x += 16
    words("test point")
    if styles.value_range:
        words(short_number(styles.value_range[0]))
        scale = QLinearGradient(x - 7, 0, x + 83, 0)
        scale.setStops([(n / (len(styles.colors) - 1), c) for n, c in enumerate(styles.colors)])
        painter.fillRect(QRectF(x - 7, y - 4, 90, 8), scale)
        x += 88
        words(short_number(styles.value_range[1]))
    for code, name in enumerate(styles.classes):
        last = code == len(styles.classes) - 1
        if x + min(measure(name), 130) + (14 if last else 90) > box.right():
            words(f"+{len(styles.classes) - code} more", "muted")
            break
        styles.paint(painter, code, QPointF(x + 4, y), 8)
        x += 13
        words(name)
    if x + measure(note) <= box.right():
        write(painter, box, note, "muted", RIGHT)
