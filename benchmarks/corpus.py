"""Grades the real student programs of the Refactory corpus, and compares each verdict with its label."""

import ast
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from common import parser, write_spec

from grader import Course, Grader


def write_course(shared: Path, course: Path) -> dict[str, list[dict[str, Any]]]:
    """One exercise a task, with the task's own cases, all visible. Returns each task's submissions."""
    submissions = {}
    for path in sorted((shared / "corpus").glob("*.json")):
        task = json.loads(path.read_text())
        functions = [node.name for node in ast.parse(task["reference"]).body if isinstance(node, ast.FunctionDef)]
        cases = [case | {"hidden": False} for case in task["cases"]]
        write_spec(course, path.stem, task["reference"], cases, functions=functions, setup=task["setup"])
        submissions[path.stem] = task["submissions"]
    return submissions


def main() -> None:
    shared = parser(__doc__).parse_args().shared
    tally: Counter[str] = Counter()
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        tasks = write_course(shared, Path(folder))
        with Grader(Course(folder)) as grader:
            for task, submissions in tasks.items():
                for submission in submissions:
                    result = grader.grade(submission["source"], task)
                    agrees = result.status == {"correct": "passed", "wrong": "failed"}[submission["label"]]
                    tally["agree" if agrees else "differ"] += 1
                    tally["loop"] += any(case.verdict == "timeout" for case in result.cases)
                    if not agrees:
                        print(task, submission["name"], result.status, result.feedback[:1])
    print(dict(tally), f"in {time.perf_counter() - start:.0f} s on one core")


if __name__ == "__main__":
    main()
