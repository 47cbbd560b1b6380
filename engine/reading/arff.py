"""Weka's ARFF: a list of attributes above comma-separated rows."""

import re

from engine.errors import Problem
from engine.reading.layout import Layout

_ATTRIBUTE = re.compile(r"""@attribute\s+(?:'((?:\\.|[^'])*)'|"([^"]*)"|([^\s{]+))\s*(.*)""", re.I)


def is_arff(lines: list[str]) -> bool:
    statements = (line.strip().lower() for line in lines)
    first = next((line for line in statements if line and not line.startswith("%")), "")
    return first.startswith(("@relation", "@attribute"))


def arff_layout(lines: list[str]) -> Layout:
    names: list[str] = []
    nominal = set()
    for number, line in enumerate(lines, 1):
        if attribute := _ATTRIBUTE.match(line.strip()):
            if attribute[4].startswith("{"):
                nominal.add(len(names))
            names.append(attribute[1] or attribute[2] or attribute[3] or "")
        elif line.strip().lower().startswith("@data") and names:
            rows = [row.strip() for row in lines[number:] if not row.startswith("%")]
            if any(row.startswith("{") for row in rows):
                raise Problem("It is a sparse ARFF file. Save it from Weka as CSV.")
            body = "".join(rows)
            return Layout(
                separator="," if "," in body or len(names) == 1 else " ",
                quote='"' if body.count('"') > body.count("'") else "'",
                comment="%",
                header=names,
                header_line=number,
                skip=number,
                width=len(names),
                nominal=frozenset(nominal),
            )
    raise Problem("It starts like an ARFF file, but has no attributes followed by @data.")
