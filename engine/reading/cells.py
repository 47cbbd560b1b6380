"""What the text of a cell means: a gap, a number or a date."""

import re
import unicodedata
from collections.abc import Iterable
from math import nan

from engine.errors import MAX_MAGNITUDE

GAP_MARKERS = ("NA", "N/A", "?", "NaN", "null", "<NA>")
_ERROR = re.compile(r"#(N/A|NV|DIV/0!|NAME\?|[A-ZÄÖÜ¡¿]{3,}[!?])|Err:\d+|#{3,}")
# Among numbers these can only mean "no value". Among labels they may be a class.
NOT_A_NUMBER = {"-", "--", "–", "—", ".", "..", "none", "missing", "n.a.", "nil"}

_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥€₹₩₽₺₪฿₫₱₦]|USD|EUR|GBP|CHF)"
_DRESSED = re.compile(
    rf"'?(\()?([-+]?) ?{_CURRENCY}? ?([-+]?)([\d.,' ]*\d[.,]?)([eE][-+]?\d+)?"
    rf" ?(?:%|{_CURRENCY})?(?(1)\))"
)
_PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_SPELLINGS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
_LOOKALIKES = str.maketrans("−–’", "--'")

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|(?:19|20)\d\d[-/]\d\d"
    rf"|\d\d?(?:st|nd|rd|th)?[-/. ]*{_MONTH}[-/, ]*(?:\d\d){{0,2}}"
    rf"|{_MONTH}[-/ ]\d\d?(?:st|nd|rd|th)?(?:,? ?\d{{2,4}})?"
)
_DATE = re.compile(rf"(?:[a-z]{{3,9}},? )?(?:{_DAY})(?:[t, ]+{_TIME})?|{_TIME}", re.I)


class Gaps:
    """Tells whether a cell's text stands for no value."""

    def __init__(self, markers: Iterable[str] | None) -> None:
        self.markers = GAP_MARKERS if markers is None else tuple(markers)
        # Not every mix of cases: Na is sodium, and Nan a name.
        cased = (form for mark in self.markers for form in (mark, mark.lower(), mark.upper()))
        self.spellings = {"", "N/a", "Null"} if markers is None else {""}
        self.spellings.update(form.strip() for form in cased)

    def __contains__(self, text: str) -> bool:
        return text in self.spellings or (text[0] in "#E" and bool(_ERROR.fullmatch(text)))


def to_number(text: str, decimal: str) -> float:
    """The number in a cell, less its thousands marks, % or currency sign; NaN if there is none."""
    if decimal == "." and _PLAIN.fullmatch(text):
        value = float(text)
    else:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
        dressed = _DRESSED.fullmatch(text) if len(text) < 400 else None
        digits = dressed and _SPELLINGS[decimal].fullmatch(dressed[4])
        if not dressed or not digits or (dressed[2] and dressed[3]):
            return nan
        whole = re.sub(r"\D", "", digits[1])
        sign = "-" if dressed[1] else dressed[2] or dressed[3]
        value = float(f"{sign}{whole or 0}.{digits[2] or 0}{dressed[5] or ''}")
    return value if abs(value) <= MAX_MAGNITUDE else nan


def is_number(text: str) -> bool:
    """Under either decimal mark."""
    return any(value == value for value in (to_number(text, mark) for mark in ".,"))


def decimal_evidence(texts: Iterable[str]) -> tuple[str | None, str | None]:
    """The decimal mark that more cells need, if any does, and a cell that reads both ways."""
    lead, ambiguous = 0, None
    for text in texts:
        if "." in text or "," in text:
            with_point, with_comma = to_number(text, "."), to_number(text, ",")
            lead += (with_point == with_point) - (with_comma == with_comma)
            if abs(with_point - with_comma) > 0:
                ambiguous = ambiguous or text
    return (None if lead == 0 else "." if lead > 0 else ","), ambiguous


def is_date(text: str) -> bool:
    return len(text) < 50 and bool(_DATE.fullmatch(text))
