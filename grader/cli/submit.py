"""`grade submit`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.common import course_option, finish, json_option
from grader.course.locating import locate, private_folders
from grader.errors import GradeError
from grader.sandbox.pool import MAX_SOURCE, Sandbox

if TYPE_CHECKING:
    from grader.judge.grading import Grader

exercise_option = click.option(
    "--exercise", metavar="ID", help="Default: it follows from the file's name or functions."
)


@contextmanager
def own_grader(folder: str | None) -> Iterator["Grader"]:
    """A grader for the user's own file. Its sandbox starts first, and warms up during the slow imports."""
    root = locate(folder)
    with closing(Sandbox(private_folders(root), own_code=True)) as sandbox:
        sandbox.start()
        from grader.course.loading import Course
        from grader.judge.grading import Grader

        yield Grader(Course(root), sandbox)


def read_submission(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_SOURCE + 1)
    except OSError as error:
        raise GradeError(f"Cannot read {file}: {error.strerror}.") from None


@click.command("submit")
@click.argument("file", type=click.Path(path_type=Path))
@exercise_option
@course_option
@json_option
def submit_command(file: Path, exercise: str | None, folder: str | None, as_json: bool) -> None:
    """Grade a file.

    Exits 0 if it passed, 1 if it failed, 2 for bad usage or a bad course, 3 for a fault of the grader.
    """
    source = read_submission(file)
    with own_grader(folder) as grader:
        result = grader.grade(source, exercise, click.format_filename(file))
    finish(result, as_json)
