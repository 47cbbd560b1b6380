"""The one kind of error that is meant for the user's eyes, and the limits that raise it."""

MAX_BYTES = 10**9
MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000
MAX_K = 1_000
MAX_PIXELS = 50_000_000
# Squares of larger numbers overflow when distances are summed.
MAX_MAGNITUDE = 1e150


class Problem(Exception):
    """Something about the input, in one sentence that names the cause."""


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise Problem(f"There are more than {limit:,} {what}, which is the limit.")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Problem(f"The data is larger than {MAX_BYTES / 10**9:g} GB, which is the limit.")
