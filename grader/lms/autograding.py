"""What a bundle runs: `python -m grader.lms.autograding PLATFORM COURSE WORK RESULTS`.

The bundle's script has written a "not graded" result already, and that stands unless this replaces it.
"""

import json
import sys
from pathlib import Path
from typing import Any

from grader.course.loading import Course
from grader.errors import GraderFault
from grader.feedback.render import render
from grader.judge.grading import Grader
from grader.lms.intake import Intake
from grader.result import Result
from grader.text import shorten

_MAX_OUTPUT = 20_000


def _grade(course: Course, work: Path) -> tuple[dict[str, Result], str]:
    """The results by exercise, and a word on the files that were not used."""
    intake = Intake(work, course, course.ids, set, owner="student")
    with Grader(course) as grader:
        results = {item.exercise: grader.grade(item.source, item.exercise, item.file) for item in intake}
    if fault := next((result for result in results.values() if result.score is None), None):
        raise GraderFault(fault.feedback[0].message)
    return results, shorten(
        "\n".join(f"{item.path} was not used: {item.reason}." for item in intake.listed), _MAX_OUTPUT
    )


def gradescope(course: Course, results: dict[str, Result], remarks: str) -> dict[str, Any]:
    tests = []
    for exercise in course:
        result = results.get(exercise.id)
        name = getattr(exercise, "file_name", f"{exercise.id}.txt")
        tests.append(
            {
                "name": exercise.title,
                "score": result.score if result else 0,
                "max_score": exercise.spec.points,
                "status": result.status if result else "failed",
                "output": render(result, 100) if result else f"No file answers this exercise. Call it {name}.",
                "extra_data": {"exercise": exercise.id, "isolation": result and result.isolation},
            }
        )
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return {
        "score": round(sum(result.score or 0 for result in results.values()), 2),
        "output": remarks,
        "tests": tests,
        **formats,
    }


def prairielearn(course: Course, results: dict[str, Result], remarks: str) -> dict[str, Any]:
    if not (result := next(iter(results.values()), None)):
        return {"gradable": False, "format_errors": remarks or "No file was handed in."}
    share = (result.score or 0) / result.max_score if result.max_score else int(result.status == "passed")
    return {"gradable": True, "score": share, "output": f"{render(result, 100)}\n{remarks}".strip()}


def main(platform: str, folder: str, work: str, target: str) -> None:
    course = Course(folder)
    report = {"gradescope": gradescope, "prairielearn": prairielearn}[platform](course, *_grade(course, Path(work)))
    draft = Path(target + ".new")
    draft.write_text(json.dumps(report))
    draft.replace(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
