"""Decodes a photo or scan, and turns the ink on it into the images that the recognizer takes."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.arrays import Floats
from engine.digits.geometry import warp
from engine.digits.paper import find_ink, is_blot, with_pen
from engine.digits.strokes import BOX, CENTER
from engine.digits.values import SIDE, Images, Picture
from engine.errors import MAX_PIXELS, Problem

# Pillow knows more, but some of those start other programs.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "ICO")
# A picture is looked at with no more than this many pixels along its longer side.
WORKING_SIDE = 640
TOO_LARGE = f"The image has more than {MAX_PIXELS // 10**6} megapixels, which is the limit."


def read_picture(data: bytes) -> Picture:
    """Takes dark ink on light or the reverse, at any size and in uneven light."""
    ink = find_ink(_decode(data))
    if ink is None:
        raise Problem("The image is blank: nothing in it stands out from the background.")
    digit = np.ones((2, 2)) if is_blot(ink) else _shrunk(with_pen(ink), BOX)
    return Picture(_placed(_shrunk(ink, SIDE)), _centered(digit))


def _decode(data: bytes) -> Floats:
    """Brightness from 0 to 1, the right way up."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Problem(TOO_LARGE)
            image.draft("L", (WORKING_SIDE, WORKING_SIDE))
            ImageOps.exif_transpose(image, in_place=True)
            return _brightness(image)
    except Image.DecompressionBombError as error:
        raise Problem(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise Problem("This is not a PNG, JPEG, GIF, BMP, TIFF or WebP image.") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise Problem("The image is damaged or cut short.") from error


def _brightness(image: Image.Image) -> Floats:
    if image.mode.startswith(("I", "F")):
        deep = np.nan_to_num(_reduced(image, "F"), posinf=0, neginf=0)
        scaled: Floats = deep / max(float(np.abs(deep).max()), 1e-30)
        return scaled
    if not image.has_transparency_data:
        return _reduced(image, "L") / 255
    gray, opacity = np.moveaxis(_reduced(image, "LA") / 255, -1, 0)
    shade = float((gray * opacity).sum() / max(opacity.sum(), 1e-9))
    # What is opaque is either the ink itself, or a sheet that has the ink on it.
    solid = gray[opacity > 0.9]
    is_sheet = opacity.mean() > 0.4 and solid.size and np.ptp(solid) > 0.2
    behind = np.median(solid) if is_sheet else float(shade < 0.5)
    flattened: Floats = gray * opacity + behind * (1 - opacity)
    return flattened


def _reduced(image: Image.Image, mode: str) -> Floats:
    """Converts in strips, so that a large image is never held twice."""
    factor = -(-max(image.size) // WORKING_SIDE)
    rows = factor * max(1, 2**20 // (factor * image.width))
    strips = []
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        strip = strip.convert("RGBA") if mode == "LA" else strip
        strips.append(np.asarray(strip.convert(mode).reduce(factor), np.float32))
    return np.concatenate(strips)


def _shrunk(ink: Floats, side: int) -> Floats:
    """With `side` cells along its longer side, and its strongest ink at 1."""
    height, width = (max(1, round(length * side / max(ink.shape))) for length in ink.shape)
    image = Image.fromarray(ink.astype(np.float32))
    small = np.asarray(image.resize((width, height), Image.Resampling.HAMMING))
    shrunk: Floats = np.clip(small / small.max(), 0, 1)
    return shrunk


def _placed(ink: Floats) -> Images:
    image = np.zeros((SIDE, SIDE), np.uint8)
    top, left = ((SIDE - length) // 2 for length in ink.shape)
    image[top : top + ink.shape[0], left : left + ink.shape[1]] = np.rint(ink * 255)
    return image


def _centered(ink: Floats) -> Images:
    image, cells = _placed(ink), np.arange(SIDE)
    mass = np.array([image.sum(axis=0) @ cells, image.sum(axis=1) @ cells]) / image.sum()
    # Whole cells, as in MNIST: a fraction would blur the image.
    moved: Images = warp(image[None], np.eye(2)[None], np.rint(mass - CENTER)[None])[0]
    return moved
