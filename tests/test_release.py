"""A released copy holds nothing hidden, and still works. In the course made here, all that is hidden says SECRET."""

import ast
import re
import subprocess
import sys
import tomllib

import pytest
from conftest import ROOT, write_exercise

from grader import Course, Grader
from grader.authoring.releasing import Release
from grader.authoring.writing import write_new
from grader.course.exercise import CodeExercise
from grader.judge.cases import CaseKey

SETUP = """
import random
# SECRET comment
shown = ["b", "a"]
shown.append("c")
hidden = ["SECRET 1", "SECRET 2"]
hidden.extend(shown)
random.shuffle(hidden)
words = cases = ["SECRET 3"]
table = {}
table[shown[0]] = "SECRET 4"
def offered(words): return [hidden for hidden in words]
def rows(): return ["SECRET 5"]
"""
SOLUTION = """
def f(words):  # SECRET comment
    '''SECRET docstring'''
    SECRET = sorted(words)
    return SECRET
def mistake_secret(words): return ["SECRET"]
def generate(rng): return f"f(['SECRET {rng.random()}'])"
"""
TESTS = '''
"""SECRET docstring"""
import unittest
import pytest
import more
from helpers import SHOWN, HIDDEN
from box import Box
data = ["SECRET 1"]  # SECRET comment
size = {"SECRET 2": 1}
ROWS = [("SECRET 3", 1)]
ROWS.extend(SHOWN)

@pytest.fixture(name="renamed")
def make(): return more.OPEN
@pytest.fixture
def test_rows(): return ["SECRET 4"]
def pytest_generate_tests(metafunc):
    if "drawn" in metafunc.fixturenames:
        metafunc.parametrize("drawn", ["SECRET 5"])

@pytest.mark.parametrize("size", [1, 2])
def test_shown(size, renamed, word): assert Box(word * size).data == renamed * size
@pytest.mark.parametrize("text, n", ROWS)
def test_hidden(text, n, test_rows, private, drawn):
    assert Box(text).data == text and data and size and HIDDEN and more.SHUT

class Values:
    good, bad = "v", "w"
    worse = "SECRET 6"
class Shared:
    def test_inherited(self): assert Box(Values.good).data == SHOWN[0][0]
    def test_other(self): assert Box("SECRET 7" + Values.worse).data
class TestUnit(Shared, unittest.TestCase):
    """SECRET docstring"""
    LIST = ["SECRET 8"]
    def setUp(self):
        self.box = Box("x")
        self.other = Box("SECRET 9")
    def helper(self): return "SECRET 10"
    def test_shown_too(self): self.assertEqual(self.box.data, "x")
    def test_late(self): self.assertNotEqual(self.other.data, self.LIST + [self.helper()])
class TestOuter:
    class TestInner:
        def test_shown_inside(self): assert Box("i").data == "i"
        def test_deep(self): assert Box("SECRET 11").data
    class TestShut:
        VALUE = "SECRET 12"
        def test_deeper(self): assert Box(self.VALUE).data
if True:
    def test_guarded(): assert Box("SECRET 13").data
if __name__ == "__main__":
    pytest.main(["SECRET 14"])
'''
BESIDE = {
    "box_test.py": TESTS,
    "helpers.py": "SHOWN = [('v', 1)]\nHIDDEN = ['SECRET']\n",
    "more.py": "OPEN = 'a'\nSHUT = 'SECRET'\n",
    "conftest.py": "import pytest\n# SECRET\n@pytest.fixture\ndef word(): return 'a'\n"
    "@pytest.fixture\ndef private(): return 'SECRET'\n",
    "notes.txt": "SECRET",
    "table.csv": "a,b\n",
}
BOX = "class Box:\n    def __init__(self, text):\n        self.data = SECRET = text\n"


def text_of(folder):
    return "\n".join(f"{path.name}\n{path.read_text()}" for path in sorted(folder.rglob("*")) if path.is_file())


def release(root, sandbox):
    made = Release(Grader(Course(root), sandbox))
    write_new(root / "copy", made.files)
    return Grader(Course(root / "copy"), sandbox), " ".join(made.remarks)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    hidden = [{"call": f"f({text})", "label": "SECRET"} for text in ("hidden", "words + cases", "rows()", "table")]
    write_exercise(
        root,
        "order",
        SOLUTION,
        "Sorting puts words in order.",
        prompt="Sort the words, in hidden cases too. You may use `offered`.",
        setup=SETUP,
        data=["table.csv"],
        cases=["f(shown)", "f(random.choice([['a']]))", *hidden, {"call": "f(['SECRET'])", "expect": "['SECRET']"}],
        generator="generate",
        seed=8675309,
        mistakes=[{"id": "secret", "message": "SECRET", "question": "SECRET", "step": "SECRET"}],
        equivalent={"SECRET -> SECRET": "SECRET"},
    )
    checker = "def f(x): return x[0]\ndef check(got, want, x): return got in x or got == 'SECRET'"
    write_exercise(root, "any", checker, cases=["f([1, 2])"], checker="check")
    shout = [{"stdin": "a\n", "hidden": False}, {"stdin": "secret\n", "expect": "SECRET"}]
    write_exercise(root, "shout", "SECRET = input('? ')\nprint(SECRET.upper())", kind="program", cases=shout)
    suite = {"kind": "pytest", "tests": "box_test.py", "module": "box"}
    write_exercise(root, "box", BOX, **suite, visible=["test_shown*"], weights={"test_late": 8675309 / 10})
    write_exercise(root, "box2", BOX, **suite, visible=["test_inherited"], exclude=["test_shown*"])
    write_new(root / "exercises/lesson", BESIDE)
    wrong = [{"id": "secret", "answer": "8675309 + 1", "message": "SECRET"}]
    write_exercise(root, "sum", kind="answer", parts=[{"answer": "8675309", "mistakes": wrong}, {"text": ["SECRET"]}])
    options = [{"text": "Yes", "correct": True}, {"text": "No", "id": "secret", "reason": "SECRET"}]
    write_exercise(root, "pick", kind="choice", options=options)
    write_exercise(root, "trace", kind="output", code="print(8675300 + 9)", mistakes=wrong)
    command = [sys.executable, "-m", "grader", "release", "../own-copy"]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr, run.stdout.count("\n")) == (0, "", 1), run.stdout
    return root, root.parent / "own-copy"


def test_nothing_hidden_is_in_a_copy(own):
    root, copy = own
    assert len(re.findall("SECRET", text_of(root))) > 40
    assert re.findall(r"(?i).*(?:secret|8675309|867530\.9|correct|generat|checker).*", text_of(copy)) == []
    assert not (copy / "solutions").exists()


def assert_right_answers_pass(root, copy, sandbox):
    grader = Grader(Course(copy), sandbox)
    for exercise in Course(root):
        if isinstance(exercise, CodeExercise):
            result = grader.grade(ast.unparse(exercise.answer), exercise.id)
            assert (result.status, result.feedback[-1].id) == ("passed", "practice-score"), exercise.id
            assert not any(case.hidden for case in result.cases)
            assert grader.grade(grader.course[exercise.id].starter, exercise.id).status != "passed"
    return grader


def test_a_right_answer_never_fails(own, sandbox):
    grader = assert_right_answers_pass(*own, sandbox)
    assert [len(grader.grade(BOX, id).cases) for id in ("box", "box2", "order")] == [4, 1, 2]
    assert grader.grade("def f(x): return sorted(offered(x))", "order").status == "passed"
    other = grader.grade("def f(x): return x[1]", "any")
    assert (other.score, other.feedback[0].id) == (None, "not-checked")


def test_a_student_can_use_the_copy(own, cli, tmp_path):
    def run(*words):
        done = cli(*words, "--course", own[1])
        return done.returncode, " ".join((done.stdout + done.stderr).split())

    ids = ["order", "shout", "box", "sum", "pick", "trace"]
    assert set(ids) <= set(run("list")[1].split())
    assert [run("show", id)[0] for id in ids] == [0] * 6
    assert run("start", "order")[0] == 0 and (tmp_path / "table.csv").exists()
    status, said = run("submit", "order.py")
    assert status == 1 and "for practice only" in said
    assert run("hint", "order.py")[0] == 0
    (tmp_path / "order.py").write_text("def f(words): return sorted(words)")
    status, said = run("submit", "order.py")
    assert status == 0 and "for practice only" in said
    for words in (["pick", "a"], ["pick", "b"], ["sum", "1", "x"], ["trace", "1"]):
        status, said = run("answer", *words)
        assert status == 2 and "holds no answers" in said
    assert "exists already" in run("release", ".")[1]


def test_nothing_hidden_is_in_a_copy_of_the_bundled_course(bundled, sandbox, tmp_path):
    write_new(tmp_path, Release(bundled).files)
    assert_right_answers_pass(ROOT, tmp_path, sandbox)
    assert {path.name for path in tmp_path.rglob("*.*") if path.suffix != ".toml"} <= {
        "README.md",
        "lesson.md",
        "lesson.txt",
    }
    searched = 0
    for exercise in bundled.course:
        spec, key = exercise.spec, bundled.key(exercise)
        fields = tomllib.loads((tmp_path / exercise.files.spec).read_text())
        assert not fields.keys() & {"seed", "generator", "checker", "mistakes", "equivalent"}
        assert all(row.keys() <= {"prompt", "text"} for row in fields.get("options", []))
        assert all(row.keys() == {"prompt"} for row in fields.get("parts", []))
        hidden = [item.message for item in getattr(spec, "mistakes", [])]
        hidden += [option.reason for option in getattr(spec, "options", []) if option.reason]
        public = spec.prompt
        if isinstance(key, CaseKey):
            public += repr([(probe.call, probe.want) for probe in key.visible]) + exercise.starter
            public += repr([case.expect for case in key.cases if not case.hidden])
            hidden += [text for probe in key.hidden + key.practice for text in (probe.call, repr(probe.want))]
            hidden += [line.strip() for line in exercise.solution.text.splitlines() if "return" in line]
            hidden += [name for name in exercise.solution.definitions if name.startswith("mistake_")]
        hidden = [text for text in hidden if len(text) > 5 and text not in public]
        values = [
            value for row in [fields, *fields.get("cases", [])] for value in row.values() if isinstance(value, str)
        ]
        assert [text for text in hidden if text in "\n".join(values)] == []
        searched += len(hidden)
    assert searched > 1000


def test_data_that_cannot_be_split_is_pointed_out(tmp_path, sandbox):
    setup = "DATA = {'a': 1, 'b': 2}"
    write_exercise(
        tmp_path, solution="def f(x): return x", setup=setup, cases=["f(DATA['a'])", {"call": "f(DATA['b'])"}]
    )
    tests = "import m\nROWS = [1, 2]\ndef test_a(): assert m.f(ROWS[0])\ndef test_b(): assert m.f(ROWS[1])"
    write_exercise(tmp_path, "m", "def f(x): return x", kind="pytest", tests="t.py", module="m", visible=["test_a"])
    write_new(tmp_path, {"exercises/lesson/t.py": tests})
    remarks = release(tmp_path, sandbox)[1]
    assert "keeps `DATA`" in remarks and "keeps `ROWS`" in remarks


def test_cases_that_need_hidden_data_are_left_out(tmp_path, sandbox):
    setup = "import random\nrng = random.Random(1)\nSECRET = rng.random()\nshown = rng.random()"
    write_exercise(
        tmp_path, solution="def f(x): return x", setup=setup, cases=["f(shown)", "f(1)", {"call": "f(SECRET)"}]
    )
    suite = {"kind": "pytest", "tests": "t.py", "module": "m", "visible": ["test_a"], "support": ["key.txt"]}
    write_exercise(tmp_path, "m", "def f(): return 'SECRET'", **suite)
    tests = "import m, pathlib\ndef test_a(): assert m.f() == pathlib.Path(__file__).with_name('key.txt').read_text()"
    write_new(tmp_path / "exercises/lesson", {"t.py": tests, "key.txt": "SECRET"})
    grader, remarks = release(tmp_path, sandbox)
    assert "f(shown) is left out" in remarks and "`m` has no practice tests" in remarks
    assert grader.grade("def f(x): return x", "task").status == "passed"
    assert "SECRET" not in text_of(tmp_path / "copy")
