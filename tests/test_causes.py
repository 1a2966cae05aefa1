"""Causes that need no authoring, generated inputs, and the hint ladder."""

import json
import os

import pytest
from conftest import write_exercise

from grader import Course, CourseError, Grader
from grader.course.generating import generate

TASKS = {
    "total": ("def f(xs): return sum(xs)", ["[1, 2, 3]", "[5, 5]", "[-4, 1]", "[7]", "[9, 0, 2, 4]", "[]"]),
    "mean": ("def f(xs): return sum(xs) / len(xs)", ["[1, 2]", "[1, 2, 8]", "[4, 5, 5, 7]"]),
    "evens": ("def f(xs): return [x for x in xs if x % 2 == 0]", ["[4, 1, 2, 8]", "[6, 3, 2]", "[2, 2, 5, 0]", "[]"]),
    "rank": ("def f(x, xs): return sum(y < x for y in xs)", ["2, [1, 2, 3]", "4, [1, 5]", "0, [3]", "9, [4, 6]"]),
    "has": ("def f(x, xs): return x in xs", ["2, [1, 2]", "1, [1, 5]", "0, [3, 4]", "4, [6, 5, 4]"]),
    "distinct": ("def f(xs): return len(set(xs))", ["[1, 2]", "[3, 3, 3, 1]", "[5]", "[4, 2, 4]", "[7, 8, 9]"]),
    "shout": ("def f(s): return s.upper() + ' !'", ["'hi'", "'a b'"]),
}


@pytest.fixture
def task(exercise):
    def make(name, **fields):
        solution, arguments = TASKS[name]
        return exercise(solution=solution, cases=[f"f({text})" for text in arguments], **fields)

    return make


@pytest.mark.parametrize(
    ("name", "source", "id", "words"),
    [
        ("total", "def f(xs):\n  total = sum(xs)\n  return totl", "misspelt-name", "`total`"),
        ("total", "def f(xs): return sum(numbers)", "undefined-name", "`numbers`"),
        ("total", "def f(xs): return math.fsum(xs)", "missing-import", "import math"),
        ("total", "def f(xs):\n  for x in xs: t += x\n  return t", "unset-variable", "`t`"),
        ("total", "def f(xs): return xs[len(xs)]", "index-out-of-range", "`xs[len(xs)]`.*`xs` was [1, 2, 3]"),
        ("total", "def f(xs): return xs[0] + sum(xs[1:])", "index-out-of-range", "only when `xs` is empty"),
        ("total", "def f(xs): return 'n' + len(xs)", "mixed-types", "a whole number to a string"),
        ("total", "def f(xs): return xs[0] + f(xs)", "endless-recursion", "calling itself"),
        ("total", "def f(xs, start): return sum(xs)", "wrong-signature", "1 argument"),
        ("total", "def F(xs): return sum(xs)", "misspelt-function", "`F`"),
        ("total", "class A:\n  def f(xs): return sum(xs)", "nested-function", "margin"),
        ("total", "x = 1", "missing-function", "`f`"),
        ("total", "def f(xs):\n  'Add up.'\n  ...", "untouched-starter", "not been written"),
        ("total", "def f(xs): print(sum(xs))", "prints-instead-of-returning", "return"),
        ("total", "def f(xs): t = sum(xs)", "missing-return", "never returns"),
        ("total", "def f(xs):\n  if xs: return sum(xs)", "none-on-some-path", "`xs` is empty"),
        ("total", "def f(xs): return str(sum(xs))", "wrong-type", "a string where a number"),
        ("total", "def f(xs): return -sum(xs)", "negated", "sign"),
        ("total", "def f(xs): return sum(xs, 1)", "off-by-one", "1 too high"),
        ("total", "def f(xs): return 2 * sum(xs)", "scaled", "2 times"),
        ("total", "def f(xs): return sum(xs) if xs else -5", "fails-on-empty", "`xs` is empty"),
        ("total", "def f(xs): return 0 * len(xs)", "constant-result", "0 for every"),
        ("total", "def f(xs):\n  t = 0\n  for x in xs:\n    t += x\n    return t", "returns-in-first-pass", "line 3"),
        ("total", "def f(xs):\n  t = 0\n  for x in xs: t =+ x\n  return t", "misread-assignment", "+="),
        ("total", "def f(xs):\n  xs = []\n  return sum(xs)", "ignores-argument", "replaces `xs`"),
        ("mean", "def f(xs): return sum(xs)", "scaled", "number of items"),
        ("mean", "def f(xs): return sum(xs) // len(xs)", "rounded", "fractional"),
        ("mean", "def f(xs): return round(sum(xs) / len(xs), 2)", "rounded", "rounded"),
        ("evens", "def f(xs): return xs", "input-unchanged", "`xs`"),
        ("evens", "def f(xs): return (x for x in xs if x % 2 == 0)", "wrong-type", "generator"),
        ("evens", "def f(xs): return [x for x in xs if x % 2 == 0][::-1]", "wrong-order", "reversed"),
        ("evens", "def f(xs): return [x for x in xs[:-1] if x % 2 == 0]", "items-missing", "last"),
        ("evens", "def f(xs): return [x for x in xs if x % 2 == 0] * 2", "items-repeated", "too often"),
        ("evens", "def f(xs): return [x % 2 for x in xs]", "wrong-length", "4 items"),
        ("evens", "def f(xs): return [x for x in xs if x % 2 == 0].sort()", "none-from-method", ".sort()"),
        ("evens", "def f(xs):\n  out = []\n  out.apend(1)", "misspelt-name", "`append`"),
        ("rank", "def f(x, xs): return sum(y <= x for y in xs)", "fails-on-ties", "`x` equals an item of `xs`"),
        ("has", "def f(x, xs): return x not in xs", "opposite-result", "swapped"),
        ("has", "def f(x, xs): return x in xs == True", "misread-condition", "chain"),
        ("distinct", "def f(xs): return len(xs)", "fails-on-duplicates", "more than once"),
        ("shout", "def f(s): return s + ' !'", "letter-case", "capital"),
        ("shout", "def f(s): return s.upper() + '!'", "wrong-spacing", "spaces"),
    ],
)
def test_names_the_cause(task, name, source, id, words):
    first = task(name)(source).feedback[0]
    assert first.id == id
    assert all(part in first.message for part in words.split(".*")), first.message


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("total", "def f(xs): return sum(x * x * 3 for x in xs)"),
        ("total", "def f(xs): return sum(xs) + (xs == [1, 2, 3])"),  # one result that is 1 out proves nothing
        ("mean", "def f(xs): return sum(xs) / len(xs) * (1 + (len(xs) == 3))"),
    ],
)
def test_no_cause_is_claimed_without_evidence(task, name, source):
    assert [item.id for item in task(name)(source).feedback] == ["wrong-value"]


def test_a_starter_with_code_is_recognised(task):
    starter = "def f(xs):\n    return len(xs)\n"
    assert task("total", starter=starter)("# mine\n" + starter).feedback[0].id == "untouched-starter"


def test_with_only_hidden_cases_causes_come_from_the_source_alone(exercise):
    grade = exercise(solution=TASKS["total"][0], cases=[{"call": "f([4471, 2])"}])
    for source, id in [
        ("def f(xs): print(sum(xs))", "missing-return"),
        ("def f(xs): return sum(sx)", "undefined-name"),
        ("def f(xs):\n  for x in xs: return x", "returns-in-first-pass"),
        ("def f(xs): return -sum(xs)", "wrong-value"),
    ]:
        result = grade(source)
        assert (result.feedback[0].id, "447" in result.to_json()) == (id, False)


RANK = """
def f(x, xs):
    return sum(y < x for y in xs)

def generate(rng):
    return f"f({rng.randint(0, 5)}, {[rng.randint(0, 5) for _ in range(rng.randint(0, 5))]})"
"""
TIES = "def f(x, xs):\n    n = 0\n    for y in xs:\n        if y <= x:\n            n += 1\n    return n\n"


@pytest.fixture
def course(tmp_path):
    cases = ["f(4, [1, 5])", {"call": "f(1,[1])"}]
    lesson = "# Ranks\n\nThe rank of a value counts the items that lie strictly below it.\n"
    return write_exercise(tmp_path, "rank", RANK, lesson, cases=cases, generator="generate", generated=30)


def test_generated_inputs_repeat_and_are_kept_apart(course):
    hidden, practice = ([case.call for case in pool] for pool in generate(Course(course)["rank"]))
    assert (hidden, practice) == tuple([case.call for case in pool] for pool in generate(Course(course)["rank"]))
    assert (len(hidden), len(practice), len({*hidden, *practice, "f(1, [1])"})) == (30, 40, 71)


def test_failing_only_hidden_cases_shows_the_smallest_practice_input(course, sandbox):
    grader = Grader(Course(course), sandbox)
    result = grader.grade(TIES, "rank")
    practice = [case.call for case in generate(grader.course["rank"])[1]]
    failing = [call for call in practice if eval(call, {"f": lambda x, xs: x in xs})]
    assert result.cases[0].verdict == "passed"
    assert (result.feedback[0].id, result.feedback[0].example.call) == ("fails-on-ties", min(failing, key=len))


@pytest.mark.parametrize(
    ("body", "problem"), [("return 3", "as text"), ("1 / 0", "Zero"), ("return 'f(1, 2)'", "solution")]
)
def test_a_bad_generator_is_a_fault_of_the_course(exercise, body, problem):
    solution = f"{RANK}\ndef other(rng):\n    {body}\n"
    with pytest.raises(CourseError, match=f"`generator`.*{problem}"):
        exercise(solution=solution, cases=["f(1, [])"], generator="other")(TIES)


def test_the_ladder_finds_the_place_and_never_the_fix(course, sandbox):
    example, cause, place, step = (hint.feedback for hint in Grader(Course(course), sandbox).hints(TIES, "rank"))
    assert example.example and "?" in cause.message and "strictly below" in cause.lesson.quote
    assert (place.line, "`y <= x`" in place.message) == (4, True)
    assert not any("y < x" in item.message for item in (example, cause, place, step))


@pytest.mark.parametrize(
    "source", ["def f(:", "", "import os\ndef f(x, xs): return os.sep", "def f(x, xs):\n while 1: 0"]
)
def test_every_kind_of_failure_has_a_ladder(course, sandbox, source):
    assert all([hint.feedback.message for hint in Grader(Course(course), sandbox).hints(source, "rank")] or [""])


def test_the_command_climbs_and_starts_again_when_the_cause_changes(course, cli):
    def hint(source, *more):
        (course / "rank.py").write_text(source)
        done = cli("hint", "rank.py", "--json", *more, env=os.environ | {"XDG_CONFIG_HOME": str(course / "config")})
        assert done.returncode == 0, done.stderr
        return (json.loads(done.stdout) or {}).get("level")

    assert [hint(TIES) for _ in range(5)] == [1, 2, 3, 4, 4]
    assert [hint("def f(x, xs): pass"), hint(TIES, "--level", 3), hint(RANK)] == [1, 3, None]
