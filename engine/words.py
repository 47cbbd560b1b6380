"""Matching names as people type them, and the wording that notes share."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from engine.arrays import Ints

_WHOLE_WITH_POINT = re.compile(r"(?<=\d)[.,]0*$")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_UNSEEN = dict.fromkeys(map(ord, "\0\xad\u200b\u2060\ufeff"))
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


def fold(text: str) -> str:
    """The same for texts that differ only in spacing, letter case or Unicode form, and for 1.0
    and 1."""
    folded = "".join(unicodedata.normalize("NFKC", text).translate(_UNSEEN).casefold().split())
    return _WHOLE_WITH_POINT.sub("", folded) if _NUMBER.fullmatch(folded) else folded


def name_order(text: str) -> tuple[bool, float, str]:
    """Numbers by value, so that 2 comes before 10; then words, whatever their case."""
    if _NUMBER.fullmatch(text):
        return False, float(text.replace(",", ".")), text
    return True, 0.0, text.casefold()


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """The position of the name that `wanted` means, trying the strictest match first."""
    if wanted in names:
        return names.index(wanted)
    for key in (fold, lambda name: fold(re.sub(r"[_.\-]", "", name))):
        target = key(wanted)
        for position, name in enumerate(names):
            if key(name) == target:
                return position
    return None


def words_of(name: str) -> list[str]:
    """customerID → [customer, id]."""
    return [word.casefold() for word in _WORD.findall(name)]


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would take for a command."""
    return " ".join(_CONTROL.sub(" ", unicodedata.normalize("NFC", text)).split())


def quoted(text: str, most: int = 40) -> str:
    line = printable(text[: most * 4])
    return f"“{line if len(line) <= most else line[: most - 1] + '…'}”"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], total: int | None = None, most: int = 5) -> str:
    """ "a, b and c", or the first few "and 7 more"."""
    shown = list(items)
    total = len(shown) if total is None else total
    if total > most:
        return f"{', '.join(shown[:most])} and {total - most:,} more"
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def rows_named(positions: Sequence[int] | Ints) -> str:
    """Rows as the user counts them, from 1."""
    numbers = listed((str(position + 1) for position in positions[:5]), len(positions))
    return f"row {numbers}" if len(positions) == 1 else f"rows {numbers}"


def plain_number(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")


def short_number(value: float, digits: int = 3) -> str:
    """For reading: whole units in full, and otherwise `digits` significant digits."""
    if value != value:
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e13:
        text = f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def even_number(value: float) -> str:
    """Keeps the zeros that make a column of such numbers line up."""
    return f"{value:#.3g}" if 0.001 <= value < 99.9 else short_number(value)


def percent(share: float) -> str:
    """Never rounds an imperfect score up to 100%, or a small one down to 0%."""
    if share != share:
        return "–"
    if 0 < share < 1 - 1e-9:
        share = min(max(share, 0.001), 0.999)
    return f"{share:.1%}"
