"""`grade export` and `grade report`."""

import sys
from pathlib import Path

import click

from grader.cli.books import context_option, db_option, exercises_option, open_book, say, write_file
from grader.errors import GradeError
from grader.text import count

_File = click.Path(path_type=Path)
# The marks are all in the gradebook, but a script may pass every command the same options.
_unused_course = click.option("--course", hidden=True, expose_value=False)


@click.command("export")
@click.option("--format", "form", type=click.Choice(["csv", "json"]), help="Default: by the output's name, else csv.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--output", "-o", type=_File, metavar="FILE", help="Default: standard output, or beside the sheet.")
@click.option("--sheet", type=_File, metavar="FILE", help="Fill the marks into this sheet, exported from your LMS.")
@click.option(
    "--column", metavar="TITLE", help="The sheet's column for the total. Default: those named after exercises."
)
@click.option("--id-column", metavar="TITLE", help="The sheet's column of student ids, if it is not recognised.")
@click.option("--feedback", type=_File, metavar="DIR", help="Write a feedback file for each student there.")
@exercises_option
@context_option
@db_option
@_unused_course
def export_command(
    form: str | None,
    as_json: bool,
    output: Path | None,
    sheet: Path | None,
    column: str | None,
    id_column: str | None,
    feedback: Path | None,
    exercises: tuple[str, ...],
    context: str | None,
    db: str,
) -> None:
    """Write the marks as CSV or JSON, into an LMS's sheet, or as feedback files.

    With --sheet it exits 1 if a mark could not be filled in.
    """
    from grader.gradebook import exports
    from grader.gradebook.marks import marks

    if (column or id_column) and not sheet:
        raise click.UsageError("--column and --id-column go with --sheet.")
    if sheet and (form == "json" or as_json):
        raise click.UsageError("A sheet keeps its own format, so --sheet does not go with JSON.")
    with open_book(db) as book:
        book.check_exercises(exercises)
        found, students, held = marks(book, exercises, context), book.students(context), book.exercises(context)
        if feedback:
            try:
                feedback.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise GradeError(f"Cannot make the folder {feedback}: {error.strerror}.") from None
            for name, text in exports.feedback_files(book, found):
                write_file(feedback / name, text.encode())
            say(f"Wrote {count(len({student for student, _ in found}), 'feedback file')} in {feedback}.", err=True)
    if sheet:
        from grader.lms.filling import fill
        from grader.lms.sheets import Sheet

        read = Sheet(sheet, id_column)
        filled, output = fill(read, students, found, column, held), output or sheet.with_stem(f"{sheet.stem}-graded")
        _deliver(filled.data, output)
        lines = [f"Filled a {read.format.name} sheet:", *(f"  {line}" for line in filled.done), *filled.remarks]
        say(
            *lines,
            *["Not filled in:"] * bool(filled.unplaced),
            *(f"  {line}" for line in filled.unplaced),
            err=str(output) == "-",
        )
        raise click.exceptions.Exit(bool(filled.unplaced))
    if as_json or form == "json" or (not form and output and output.suffix.lower() in (".json", ".jsonl")):
        _deliver(b"".join(exports.as_json_lines(students, found)), output)
    elif output or form or not feedback:
        text = exports.as_csv(students, found)
        _deliver(exports.for_spreadsheet(text) if output and str(output) != "-" else text.encode(), output)


def _deliver(data: bytes, output: Path | None) -> None:
    if output and str(output) != "-":
        write_file(output, data)
        say(f"Wrote {output}.", err=True)
    else:
        sys.stdout.buffer.write(data)


@click.command("report")
@click.option("--output", "-o", type=_File, default="report.html", show_default=True, metavar="FILE")
@exercises_option
@context_option
@db_option
@_unused_course
def report_command(output: Path, exercises: tuple[str, ...], context: str | None, db: str) -> None:
    """Write the class report, as one HTML page."""
    from grader.gradebook.marks import marks
    from grader.gradebook.report import report_page

    with open_book(db) as book:
        book.check_exercises(exercises)
        _deliver(report_page(book, book.students(context), marks(book, exercises, context)).encode(), output)
