import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw

from engine.digits.pictures import read_picture
from engine.errors import Problem
from engine.votes import Rule

Y, X = np.indices((300, 400))
GRAIN = np.random.default_rng(0).normal(0, 4, Y.shape)


def cover(strokes, pen=7, height=150):
    points = np.concatenate(strokes)
    middle, zoom = (points.min(0) + points.max(0)) / 2, height / np.ptp(points, axis=0).max()
    image = Image.new("L", (400, 300))
    for line in strokes:
        path = ((line - middle) * zoom + [220, 150]).ravel().tolist()
        ImageDraw.Draw(image).line(path, 255, pen, "curve")
    return np.asarray(image) / 255


def encoded(image, kind="PNG", **settings):
    if isinstance(image, np.ndarray):
        image = Image.fromarray(np.clip(image, 0, 255).astype(np.uint8))
    file = io.BytesIO()
    image.save(file, kind, **settings)
    return file.getvalue()


def photo(light, ink, darkness=0.75):
    return encoded(light * (1 - darkness * ink) + GRAIN, "JPEG")


def sideways(strokes):
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(np.rot90(255 - 255 * cover(strokes)), "JPEG", exif=exif)


def cropped(strokes):
    image = Image.fromarray((255 * cover(strokes, 14)).astype(np.uint8))
    return encoded(image.crop(image.getbbox()))


def on_a_clear_margin(strokes):
    sheet = (np.abs(X - 220) < 150) & (np.abs(Y - 150) < 130)
    return encoded(np.dstack([(255 - 255 * cover(strokes)) * sheet, 255 * sheet]))


SCENES = {
    "scan": lambda s: encoded(255 - 255 * cover(s)),
    "chalk": lambda s: encoded(30 + X / 8 + 150 * cover(s) + GRAIN),
    "shadow": lambda s: photo(np.where(X + Y / 3 > 260, 90, 230) - Y / 10, cover(s)),
    "pencil": lambda s: photo(230 - X / 5, cover(s, 2), 0.35),
    "small": lambda s: photo(220, cover(s, 3, 40)),
    "ruled": lambda s: photo(np.where(Y % 50 < 2, 180, 230), cover(s)),
    "table": lambda s: photo(np.where((X < 50) | (X > 375) | (Y > 280), 50, 220), cover(s)),
    "speck": lambda s: photo(220, np.maximum(cover(s), np.hypot(X - 30, Y - 30) < 6)),
    "black on clear": lambda s: encoded(np.dstack([0 * X] * 3 + [255 * cover(s)])),
    "white on clear": lambda s: encoded(np.dstack([0 * X + 255] * 3 + [255 * cover(s)])),
    "sheet on clear": on_a_clear_margin,
    "16 bits": lambda s: encoded(Image.fromarray((6e4 - 5e4 * cover(s)).astype(np.uint16))),
    "sideways": sideways,
    "cropped": cropped,
}


@pytest.mark.parametrize("scene", SCENES)
def test_reads_a_digit_in_any_scene(full, written, scene):
    digits = [0, 2, 4, 7]
    pictures = [read_picture(SCENES[scene](written[digit])) for digit in digits]
    assert [reading.winner for reading in full.read_all(pictures, Rule())] == digits


@pytest.mark.parametrize("side", [28, 280, 1500])
def test_reads_mnist_images_at_any_size(full, mnist, side):
    images = [Image.fromarray(image).resize((side, side)) for image in mnist.images[:5]]
    readings = full.read_all([read_picture(encoded(image, "BMP")) for image in images], Rule())
    assert [reading.winner for reading in readings] == mnist.labels[:5].tolist()


def test_the_whole_picture_keeps_the_place_of_the_digit(written):
    picture = read_picture(encoded(np.roll(255 * cover(written[3], 4, 60), -150, axis=1)))
    assert picture.whole[:, :10].any()
    assert not picture.whole[:, 10:].any()


def test_a_blot_is_not_sure(full):
    blot = read_picture(photo(220, np.hypot(X - 99, Y - 99) < 12))
    assert not full.read(blot, Rule()).sure


def claiming_size(width, height):
    data = encoded(np.zeros((4, 4)))
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


BAD = {
    "empty": (b"", "not a PNG"),
    "text": (b"a,b\n1,2\n", "not a PNG"),
    "cut short": (encoded(128 + GRAIN)[:5000], "damaged"),
    "white": (encoded(np.full((50, 50), 255)), "blank"),
    "one pixel": (encoded(np.zeros((1, 1))), "blank"),
    "clear": (encoded(np.zeros((50, 50, 4))), "blank"),
    "bare paper": (photo(230 - X / 4, 0), "blank"),
    "too large": (claiming_size(8_000, 7_000), "50 megapixels"),
    "far too large": (claiming_size(60_000, 60_000), "50 megapixels"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_image_is_a_problem_that_names_the_cause(case):
    data, cause = BAD[case]
    with pytest.raises(Problem, match=cause):
        read_picture(data)
