import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

from grader import Course, Grader
from grader.sandbox.pool import Sandbox

ROOT = Path(__file__).resolve().parents[1]

pytest_plugins = ["servers"]
os.environ.pop("GRADE_DB", None)  # never a real gradebook

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def write_exercise(root, id="task", solution=None, lesson=None, **fields):
    """Add an exercise to the course at `root`. A case may be just its call, and is then visible."""
    fields = {"kind": "function", "prompt": "Do the task.", **fields}
    if fields["kind"] == "function":
        fields.setdefault("functions", ["f"])
        fields["cases"] = [{"call": c, "hidden": False} if isinstance(c, str) else c for c in fields["cases"]]
    for folder in ("exercises", "solutions"):
        (root / folder / "lesson").mkdir(parents=True, exist_ok=True)
    text = "".join(f"{key} = {toml(value)}\n" for key, value in fields.items())
    (root / "exercises/lesson" / f"{id}.toml").write_text(text, encoding="utf-8")
    if solution is not None:
        (root / "solutions/lesson" / f"{id}.py").write_text(textwrap.dedent(solution), encoding="utf-8")
    if lesson is not None:
        (root / "exercises/lesson/lesson.md").write_text(textwrap.dedent(lesson), encoding="utf-8")
    return root


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """What `grade` remembers between runs stays out of the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def sandbox():
    shared = Sandbox()
    yield shared
    shared.close()


@pytest.fixture(scope="session")
def bundled(sandbox):
    """A grader of the bundled course."""
    return Grader(Course(ROOT), sandbox)


@pytest.fixture
def exercise(tmp_path_factory, sandbox):
    """`exercise(**fields)` writes a course of one exercise, and gives a function that grades source."""

    def make(**fields):
        grader = Grader(Course(write_exercise(tmp_path_factory.mktemp("course"), **fields)), sandbox)
        return lambda source: grader.grade(textwrap.dedent(source) if isinstance(source, str) else source, "task")

    return make


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in `tmp_path`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "grader", *map(str, arguments)]
        options = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 300, **options}
        return subprocess.run(command, check=False, **options)

    return run
