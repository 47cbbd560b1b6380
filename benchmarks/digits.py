"""Measures the digit recognizer against its targets.

    python -m benchmarks.digits [mnist] [pens] [unsure] [speed] [start] [--writers tes|tra]

With no section named, all of them run. `pens` and `unsure` need the pen-written digits in the
folder `shared` beside the checkout.
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.timing import show
from engine.arrays import Bools, Ints
from engine.digits.generate import write
from engine.digits.recognizer import Recognizer
from engine.digits.references import TEST_FILE, TRAINING_FILE, load
from engine.digits.scoring import score
from engine.digits.strokes import ink, redraw
from engine.digits.templates import TEMPLATES
from engine.digits.values import REFERENCE_COUNTS, Options, Strokes
from engine.votes import Rule

ROOT = Path(__file__).resolve().parents[1]
PENS = ROOT.parent / "shared" / "strokes" / "pendigits.jsonl.gz"
LETTERS = (
    "0,100 35,0! 70,100 | 15,60 55,60",
    "60,0 0,0! 0,100! 60,100 | 0,50 50,50",
    "0,0 0,100 | 60,0 60,100 | 0,50 60,50",
    "0,0 0,100 | 60,0 0,55! 60,100",
    "0,100 5,0! 45,70! 85,0! 90,100",
    "0,100 0,0! 45,8 45,42 0,50! 55,100",
    "0,0 25,100! 50,30! 75,100! 100,0",
    "0,0 70,100 | 70,0 0,100",
)
# Runs in a fresh process, so that the imports count and the peak memory is its own.
START = """
import pathlib, re, sys, time
began = time.perf_counter()
from engine.digits.recognizer import Recognizer
from engine.digits.values import Options
from engine.votes import Rule
recognizer = Recognizer.build(Options(), cache_folder=pathlib.Path(sys.argv[1]))
recognizer.read([[[0, 0], [6, 0], [2, 10]]], Rule())
print(f"{time.perf_counter() - began:.2f} s", end="")
status = pathlib.Path("/proc/self/status")
if status.exists():
    print(",", int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) // 1024, "MB at the peak")
"""


def scikit_learn() -> KNeighborsClassifier:
    """On float32, which is its quickest."""
    training = load(TRAINING_FILE)
    pixels = training.images.reshape(len(training), -1).astype(np.float32)
    return KNeighborsClassifier(5, algorithm="brute").fit(pixels, training.labels)


def mnist(writers: str) -> None:
    alone = Options(generated=False)
    runs = {f"shape, {n:,} of MNIST's": replace(alone, references=n) for n in REFERENCE_COUNTS}
    runs["shape, with generated references"] = Options()
    runs["pixels"] = replace(Options.of_method("pixels"), generated=False)
    for name, options in runs.items():
        recognizer, began = Recognizer.build(options), time.perf_counter()
        errors = score(recognizer).verdicts(Rule()).errors
        show(
            f"MNIST test error, {name}", f"{errors / 100:.2f}%, {time.perf_counter() - began:.1f} s"
        )
    test = load(TEST_FILE)
    predicted = scikit_learn().predict(test.images.reshape(len(test), -1).astype(np.float32))
    show("MNIST test error, scikit-learn on pixels", f"{(predicted != test.labels).mean():.2%}")


def pen_digits(writers: str) -> tuple[list[Strokes], Ints]:
    with gzip.open(PENS) as file:
        lines = [line for line in map(json.loads, file) if line["writer"].startswith(writers)]
    drawings: list[Strokes] = [[np.array(s, float) for s in line["strokes"]] for line in lines]
    return drawings, np.array([line["label"] for line in lines])


def by_mouse(drawings: list[Strokes], jitter: float) -> list[Strokes]:
    """Moved, shrunk to a third (about 57 pixels high), shaken, and rounded to whole pixels."""
    random = np.random.default_rng(0)
    return [
        [np.rint(line / 3 + shift + random.normal(0, jitter, line.shape)) for line in strokes]
        for strokes, shift in zip(drawings, random.uniform(0, 300, (len(drawings), 2)), strict=True)
    ]


def pens(writers: str) -> None:
    drawings, truth = pen_digits(writers)

    def right(recognizer: Recognizer, these: list[Strokes]) -> Bools:
        readings = recognizer.read_all(these, Rule())
        hits: Bools = np.array([reading.winner for reading in readings if reading]) == truth
        return hits

    recognizer = Recognizer.build(Options())
    hits = right(recognizer, drawings)
    show(f"Pen digits of the {writers}- writers", f"{hits.mean():.2%} of {len(hits):,}")
    show("  digits 0 to 9", " ".join(f"{hits[truth == d].mean():.1%}" for d in range(10)))
    for jitter in (0.5, 1.0):
        share = right(recognizer, by_mouse(drawings, jitter)).mean()
        show(f"  moved, a third the size, jitter of {jitter} pixels", f"{share:.2%}")
    others = {
        "without generated references": Options(generated=False),
        "without deskewing": Options(deskew=False),
        "pixels": Options.of_method("pixels"),
    }
    for name, options in others.items():
        show(f"  {name}", f"{right(Recognizer.build(options), drawings).mean():.2%}")


def unsure(writers: str) -> None:
    random, recognizer = np.random.default_rng(1), Recognizer.build(Options())
    kinds: dict[str, list[Strokes]] = {
        "pen digits": pen_digits(writers)[0],
        "letters A E H K M R W X": [write(path, random) for path in LETTERS * 25],
        "scribbles": [[random.uniform(0, 1, (random.integers(8, 25), 2))] for _ in range(200)],
    }
    for name, drawings in kinds.items():
        sure = [reading.sure for reading in recognizer.read_all(drawings, Rule()) if reading]
        show(f"Not sure: {name}", f"{1 - np.mean(sure):.1%}")


def speed(writers: str) -> None:
    random, recognizer, peer = np.random.default_rng(1), Recognizer.build(Options()), scikit_learn()
    drawings = [[line / 5 + 4 for line in write(styles[0], random)] for styles in TEMPLATES * 10]
    rows = [np.asarray(redraw(strokes), np.float32).reshape(1, -1) for strokes in drawings]

    def median_ms(work: Callable[[int], object]) -> float:
        times = []
        for index in range(len(drawings)):
            began = time.perf_counter()
            work(index)
            times.append(time.perf_counter() - began)
        return float(np.median(times)) * 1000

    ours = median_ms(lambda index: recognizer.read(drawings[index], Rule()))
    theirs = median_ms(lambda index: peer.predict(rows[index]))
    show("From strokes to the answer", f"{ours:.1f} ms")
    show("One scikit-learn query on raw pixels", f"{theirs:.1f} ms, {theirs / ours:.1f}× as long")
    show("Ink on the canvas", f"{median_ms(lambda index: ink(drawings[index])):.2f} ms")


def start(writers: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("the first time", "from then on"):
            command = [sys.executable, "-c", START, folder]
            output = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True)
            show(f"From nothing to the first answer, {name}", output.stdout.strip())


def main() -> None:
    sections = {section.__name__: section for section in (mnist, pens, unsure, speed, start)}
    parser = argparse.ArgumentParser(description="Measures the digit recognizer.")
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    parser.add_argument("--writers", choices=("tes", "tra"), default="tes")
    arguments = parser.parse_args()
    for name in arguments.sections or sections:
        if name not in sections:
            parser.error(f"there is no section named {name}")
        if name in ("pens", "unsure") and not PENS.exists():
            show(name, f"skipped: {PENS.name} is not there")
        else:
            sections[name](arguments.writers)


if __name__ == "__main__":
    main()
