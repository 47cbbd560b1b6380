"""kNN Explorer: opens the window, or runs a command without one."""

import argparse
import io
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from engine.errors import Problem

if TYPE_CHECKING:
    from engine.commands import Report

COMMANDS = {
    "inspect": "show how a file is read, and what is wrong with the data",
    "evaluate": "show the confusion matrix and the scores",
    "tune": "cross-validate k on the training rows",
    "predict": "train on all of FILE, and write NEW with predictions as CSV",
    "digits": "read pictures or .jsonl drawings of digits; with none, score MNIST's test set",
}
FILE_HELP = "a table, a saved workspace, or sample:NAME (borrowers, wine, cancer, iris, penguins)"
MODEL_OPTIONS: dict[str, dict[str, Any]] = {
    "--target": {"metavar": "NAME", "help": "the column to predict (default: a guess)"},
    "--features": {"metavar": "A,B", "help": "the columns to measure with (default: all that fit)"},
    "-k": {"type": int, "metavar": "N", "help": "how many neighbors vote (default: 5)"},
    "--scaling": {"choices": ["zscore", "minmax", "robust", "none"]},
    "--metric": {"choices": ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"]},
    "-p": {"type": float, "help": "the power of the Minkowski distance (default: 3)"},
    "--weights": {"choices": ["uniform", "inverse", "triangular", "epanechnikov", "gaussian"]},
    "--balance": {"action": "store_true", "default": None, "help": "weigh every class alike"},
    "--missing": {"choices": ["fill", "drop"], "help": "what to do with gaps (default: fill)"},
    "--test-size": {"type": float, "metavar": "SHARE", "help": "default: 0.3; 0 leaves one out"},
    "--seed": {"type": int, "metavar": "N", "help": "which random split (default: 0)"},
    "--positive": {"metavar": "CLASS", "help": "the class that sensitivity is about"},
    "--task": {"choices": ["classify", "regress"]},
}
READING_OPTIONS: dict[str, dict[str, Any]] = {
    "--separator": {"metavar": "CHAR", "help": "one character, or tab, or space"},
    "--decimal": {"choices": [".", ","], "metavar": "MARK", "help": ". or ,"},
    "--encoding": {"metavar": "NAME"},
    "--header-line": {"type": int, "metavar": "N", "help": "from 1; 0 for no header"},
    "--sheet": {"metavar": "NAME"},
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem(f"{message[0].upper()}{message[1:]}. See --help.")


def folds(text: str) -> int:
    if text.lower() != "loo" and int(text) < 2:
        raise ValueError(text)
    return 0 if text.lower() == "loo" else int(text)


def command_parser(name: str) -> Parser:
    parser = Parser(prog=f"knn-explorer {name}", description=COMMANDS[name])
    add = parser.add_argument
    if name != "predict":
        add("--json", action="store_true", help="print JSON instead of text")
    if name == "digits":
        add("files", nargs="*", type=Path, metavar="FILE")
        add("--method", choices=["shape", "pixels"], default="shape")
        for option in ("-k", "--weights"):
            add(option, **MODEL_OPTIONS[option])
        return parser
    add("file", metavar="FILE", help=FILE_HELP)
    if name == "predict":
        add("new", metavar="NEW", help="the rows to predict")
        add("-o", "--output", type=Path, metavar="OUT", help="default: standard output")
        add("--neighbors", action="store_true", help="add each neighbor's row and distance")
    else:
        add("--test", metavar="FILE", help="test on this file, and train on all of the first")
    if name == "tune":
        add("--max-k", type=int, default=50, metavar="N")
        add("--folds", type=folds, default=10, metavar="N|loo")
        add("--score", choices=["accuracy", "balanced_accuracy", "f1", "rmse", "mae", "r2"])
    for title, options in (("model", MODEL_OPTIONS), ("reading FILE", READING_OPTIONS)):
        group = parser.add_argument_group(title)
        for option, details in options.items():
            group.add_argument(option, **details)
    return parser


def typed(arguments: argparse.Namespace, options: dict[str, Any]) -> dict[str, Any]:
    names = (option.lstrip("-").replace("-", "_") for option in options)
    return {n: value for n in names if (value := getattr(arguments, n, None)) is not None}


def run_command(name: str, arguments: argparse.Namespace) -> None:
    from engine import commands
    from engine.table import ReadOptions

    given = typed(arguments, MODEL_OPTIONS)
    if name == "digits":
        return show(commands.digits_command(arguments.files, arguments.method, given), arguments)
    reading = ReadOptions.from_words(**typed(arguments, READING_OPTIONS))
    document = commands.load(arguments.file, given, reading, getattr(arguments, "test", None))
    if name == "inspect":
        return show(commands.inspect_command(document), arguments)
    if name == "evaluate":
        return show(commands.evaluate_command(document), arguments)
    if name == "tune":
        report = commands.tune_command(document, arguments.max_k, arguments.folds, arguments.score)
        return show(report, arguments)

    from engine.exports.sheets import csv_blocks, save_sheet
    from engine.exports.summaries import reading_notes
    from engine.storage import refuse_overwriting

    inputs = [Path(arguments.file), document.table.path, Path(arguments.new)]
    if arguments.output:
        refuse_overwriting(arguments.output, inputs)
    sheet, notes = commands.predict_command(document, arguments.new, arguments.neighbors)
    if arguments.output:
        save_sheet(sheet, arguments.output)
    else:
        sys.stdout.buffer.writelines(csv_blocks(sheet))
    for note in (*reading_notes(document), *notes):
        print(f"Note: {note}", file=sys.stderr)
    return None


def show(report: "Report", arguments: argparse.Namespace) -> None:
    print(json.dumps(report.data, indent=2, allow_nan=False) if arguments.json else report.text())


def open_window(argv: list[str]) -> int:
    listing = "\n".join(f"  {name:10}{purpose}" for name, purpose in COMMANDS.items())
    parser = Parser(
        prog="knn-explorer",
        usage="%(prog)s [FILE]\n       %(prog)s COMMAND [--help] ...",
        description="See k-nearest neighbors work on your own data.",
        epilog=f"commands, which need no window:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help=FILE_HELP)
    source = parser.parse_args(argv).file

    from gui.launch import launch

    return launch(source)


def main(argv: list[str]) -> int:
    try:
        if not argv or argv[0] not in COMMANDS:
            return open_window(argv)
        run_command(argv[0], command_parser(argv[0]).parse_intermixed_args(argv[1:]))
        sys.stdout.flush()
    except (Problem, MemoryError) as problem:
        message = (
            "There is not enough memory." if isinstance(problem, MemoryError) else str(problem)
        )
        print(f"knn-explorer: {' '.join(message.splitlines())}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # As under `| head`. Python would complain again when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main(sys.argv[1:]))


if __name__ == "__main__":
    run()
