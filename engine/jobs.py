"""Progress, cancelling and threads for work that takes a while."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TypeVar

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Each thread has its own work space of some tens of megabytes.
MOST_THREADS = 8


class Cancelled(Exception):
    """Unwinds a job whose result is no longer wanted."""


@dataclass(frozen=True)
class Job:
    """What running work knows of whoever asked for it."""

    on_progress: Callable[[float], None] | None = None
    on_draft: Callable[[object], None] | None = None
    threads: int = min(CORES, MOST_THREADS)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, done: float) -> None:
        self.check()
        if self.on_progress:
            self.on_progress(done)

    def draft(self, result: object) -> None:
        """Offers an unfinished result that is worth showing."""
        if self.on_draft:
            self.on_draft(result)

    def part(self, start: float, end: float) -> "Job":
        """A job whose whole progress is the stretch from `start` to `end` of this one's."""
        return replace(self, on_progress=lambda done: self.report(start + done * (end - start)))

    def step(self, index: int, count: int) -> "Job":
        return self.part(index / count, (index + 1) / count)

    def inner(self) -> "Job":
        """For work inside one of this job's blocks: one thread, no progress, the same cancel."""
        return Job(threads=1, cancelled=self.cancelled)


UNWATCHED = Job()


@cache
def hold_blas_to_one_thread() -> None:
    """Blocks already fill the cores; BLAS threads on top of them only fight for the cache."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, user_api="blas")


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed one large block, it reuses smaller ones instead of mapping fresh pages
    for each, which can cost a block of work a third of its time. Elsewhere this does nothing."""
    bytes(30 * 2**20)


def slices(count: int, size: int) -> list[slice]:
    size = max(1, size)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def even_size(count: int, most: int, threads: int) -> int:
    """A block size up to `most` that leaves no thread idle in the last round of blocks."""
    most = max(1, most)
    rounds = -(-count // (most * threads))
    return most if count <= most else -(-count // (rounds * threads))


def map_blocks(work: Callable[[slice], T], count: int, size: int, job: Job) -> list[T]:
    """Runs `work` on slices of `range(count)`, in threads if there are several, in order.

    Each call has its own pool, so a quick job never waits in line behind a long one.
    """
    blocks = slices(count, size)
    _keep_freed_memory()

    def run(block: slice) -> T:
        job.check()
        return work(block)

    results = []
    threaded = len(blocks) > 1 and job.threads > 1
    pool = ThreadPoolExecutor(job.threads, "knn-block") if threaded else None
    try:
        for result in (pool.map if pool else map)(run, blocks):
            results.append(result)
            job.report(len(results) / len(blocks))
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return results
