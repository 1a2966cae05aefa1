"""`grade package`."""

from pathlib import Path

import click

from grader.cli.books import exercises_option, say, write_file
from grader.cli.common import course_option
from grader.cli.submit import own_grader
from grader.errors import GradeError
from grader.text import count


@click.command("package")
@click.argument("platform", type=click.Choice(["gradescope", "prairielearn"]))
@click.argument("ids", nargs=-1)
@exercises_option
@click.option(
    "--output", "-o", type=click.Path(path_type=Path), help="Default: autograder.zip, or the folder questions."
)
@click.option("--image", help="For PrairieLearn: an image built from the question's Dockerfile.")
@course_option
def package_command(
    platform: str,
    ids: tuple[str, ...],
    exercises: tuple[str, ...],
    output: Path | None,
    image: str | None,
    folder: str | None,
) -> None:
    """Make an autograder of the exercises IDS. Default: every coding exercise."""
    with own_grader(folder) as grader:
        from grader.authoring.writing import write_new
        from grader.course.exercise import CodeExercise
        from grader.lms import packaging

        course = grader.course
        chosen = [course[id] for id in dict.fromkeys(ids + exercises)] or [
            item for item in course if isinstance(item, CodeExercise)
        ]
        if not chosen:
            raise GradeError("The course has no coding exercise. Name the exercises to package.")
        for exercise in chosen:  # a fault of the course is better found here than there
            say(*(f"Warning: {warning}" for warning in grader.key(exercise).warnings))
    if platform == "gradescope":
        write_file(output := output or Path("autograder.zip"), packaging.gradescope(chosen))
        points = sum(exercise.spec.points for exercise in chosen)
        say(f"Wrote {output}, with {count(len(chosen), 'exercise')}. Set the autograder's points to {points:g}.")
    else:
        files = {
            f"{item.id}/{name}": data for item in chosen for name, data in packaging.prairielearn(item, image).items()
        }
        write_new(output := output or Path("questions"), files)
        say(f"Wrote {count(len(chosen), 'question')} in {output}.")
