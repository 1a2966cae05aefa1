"""The whole `grade regrade` command, storage and feedback included, beside the floor."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import ROOT, floor, make_class, parser


def regrade(folder: Path, db: Path, *options: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    command = [sys.executable, "-m", "grader", "regrade", folder, "--db", db, "--course", ROOT, *options]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--files", type=int, default=4000)
    options.add_argument("--rounds", type=int, default=3)
    given = options.parse_args()
    ratios, reruns = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "class")
        make_class(given.shared, folder, given.files)
        for round in range(given.rounds):
            limit, db = floor(given.shared, folder), Path(scratch, f"{round}.db")
            (first, memory), (again, _) = regrade(folder, db, "--no-cache"), regrade(folder, db)
            ratios.append(given.files / first / limit)
            reruns.append(first / again)
            rates = f"floor {limit:.0f} files/s, grade {given.files / first:.0f} files/s, ratio {ratios[-1]:.2f}"
            print(f"{rates}, {memory:.0f} MB; unchanged rerun {reruns[-1]:.1f} times faster")
    print(f"median ratio {statistics.median(ratios):.2f}, rerun {statistics.median(reruns):.1f}")


if __name__ == "__main__":
    main()
