"""What the benchmarks share: medians, fresh processes, peak memory and the lines they print."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def show(name, figure):
    print(f"{name:<58}{figure}", flush=True)


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_seconds(work, budget=4.0):
    """Of up to 25 runs, or as many as fit in `budget` seconds, but of three if one is quick."""
    times = [seconds(work)]
    while len(times) < 25 and (sum(times) < budget or (len(times) < 3 and times[0] < 2 * budget)):
        times.append(seconds(work))
    return statistics.median(times)


def duration(value):
    return f"{value:.3g} s" if value >= 1 else f"{value * 1000:.3g} ms"


def verdict(ratio, target, at_most=False):
    met = ratio <= target if at_most else ratio >= target
    return (
        f"{ratio:.2f}× ({'at most' if at_most else 'target'} {target:g}×){'' if met else '  MISS'}"
    )


def peak_megabytes():
    """Linux only; elsewhere 0. `ru_maxrss` would count the parent process too."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) // 1024 for line in lines if line.startswith("VmHWM")), 0)


def in_fresh_process(function, *arguments):
    """So that its memory, caches and thread settings are its own. The result must fit JSON."""
    module = sys.modules[function.__module__].__spec__.name
    code = f"import json, {module} as m; print(json.dumps(m.{function.__name__}(*{arguments!r})))"
    ended = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE, check=True
    )
    return json.loads(ended.stdout.splitlines()[-1])
