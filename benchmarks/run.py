"""Times kNN Explorer beside its peers. See docs/performance.md.

python benchmarks/run.py [SECTION ...] [--only TEXT]
"""

import argparse
import os
import platform
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks import features, search, window
from benchmarks.timing import show

SECTIONS = {
    "search": search.run,
    "loading": features.loading,
    "tuning": features.tuning,
    "map": features.decision_map,
    "commands": features.commands,
    "window": window.run,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="|".join(SECTIONS))
    parser.add_argument("--only", default="", help="in search and window: the cases to run")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section named {min(unknown)}")

    import faiss
    import sklearn
    from threadpoolctl import threadpool_info

    kernels = {
        f"{pool['version']} {pool.get('architecture')}"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    show(f"{platform.machine()}, {os.cpu_count()} cores, BLAS", ", ".join(sorted(kernels)))
    show("Peers", f"scikit-learn {sklearn.__version__}, faiss {faiss.__version__}")
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](arguments.only)


if __name__ == "__main__":
    main()
