"""Passages from any lesson, found by search, and never the solution."""

import pytest
from conftest import write_exercise

from grader import Course

SOLUTION = "def spread(values):\n    ordered = sorted(values)\n    return ordered[len(ordered) - 1] - ordered[0]\n"
PAGE = """Describing data
A table of numbers is hard to take in, so we boil it down to a few figures that a reader can hold in mind \
at once, and compare with those of another table.
The centre
The mean adds the values up and shares the total out equally. It is pulled about by a single wild value.
The spread
The spread of a sample is the gap between its largest and smallest values. It grows as the sample does.
def spread(values):
ordered = sorted(values)
# the largest minus the smallest of the values is the spread
return ordered[len(ordered) - 1] - ordered[0]
Write spread(values), which returns the spread of the values: the largest minus the smallest.
For the spread of the values, largest minus smallest, max(values) - min(values) will do.
Show solution
The spread is the largest of the values minus the smallest of the values, in the sample.
"""
TYPED = """The spread
==========

    The spread of a sample is the gap between
    its largest and smallest values. It grows
    as the sample does.

    return max(values) - min(values)
"""
MARKDOWN = """The spread
----------
<!-- the spread of values is largest minus smallest: sorted values -->
> The spread of a sample is the gap between its largest
> and smallest values. It grows as the sample does.

```python
# The spread of the values is the largest minus the smallest of the values.
```
"""


def course(tmp_path, lesson, name="lesson.txt", **fields):
    if "kind" not in fields:
        fields = {"functions": ["spread"], "cases": ["spread([1, 4])"], "solution": SOLUTION, **fields}
    write_exercise(tmp_path, "spread", **{"prompt": "Return the largest of the values minus the smallest.", **fields})
    (tmp_path / "exercises/lesson" / name).write_text(lesson, encoding="utf-8")
    return Course(tmp_path)["spread"]


@pytest.mark.parametrize(("lesson", "name"), [(PAGE, "lesson.txt"), (TYPED, "lesson.txt"), (MARKDOWN, "Lesson.MD")])
def test_search_finds_the_prose_and_not_the_code(tmp_path, lesson, name):
    passage = course(tmp_path, lesson, name).passage()
    assert passage.section == "The spread"
    assert passage.quote == (
        "The spread of a sample is the gap between its largest and smallest values. It grows as the sample does."
    )


def test_nothing_is_quoted_from_a_lesson_on_something_else(tmp_path):
    assert course(tmp_path, "Rivers carry silt down to the sea, where it settles into mud.").passage() is None


def test_a_tied_passage_stops_short_of_the_solution(tmp_path):
    lesson = "Sorting puts both ends in reach. Then `xs[len(xs) - 1] - xs[0]` is the whole job."
    assert (
        course(tmp_path, lesson, "lesson.md", passage="both ends").passage().quote == "Sorting puts both ends in reach."
    )


def test_a_typed_answer_is_not_given_away(tmp_path):
    lesson = "The spread of these values, largest minus smallest, is 54.6 here.\n\nA spread is never a negative number."
    exercise = course(tmp_path, lesson, kind="answer", parts=[{"answer": "e^4"}])
    assert exercise.passage().quote == "A spread is never a negative number."
