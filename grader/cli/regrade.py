"""`grade regrade`."""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.books import broker_option, db_option, exercises_option, jobs_option, open_book, say
from grader.cli.common import course_option, json_option, note_if_bundled
from grader.errors import GradeError
from grader.text import count, listing, one_line

if TYPE_CHECKING:
    from grader.gradebook.batch import Batch
    from grader.gradebook.book import Gradebook
    from grader.gradebook.records import Stored, Submission
    from grader.lms.intake import Intake


@click.command("regrade")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@exercises_option
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
@click.option("--no-cache", is_flag=True, help="Run every submission, even if its result is known.")
@click.option(
    "--handed-in", metavar="TIME", help='The hand-in time of work that has none, as in "2027-03-01 18:00+01:00".'
)
@jobs_option
@broker_option
@db_option
@course_option
@json_option
def regrade_command(
    path: Path | None,
    exercises: tuple[str, ...],
    dry_run: bool,
    no_cache: bool,
    handed_in: str | None,
    jobs: int | None,
    broker: str | None,
    db: str,
    folder: str | None,
    as_json: bool,
) -> None:
    """Grade a folder or LMS download. With no PATH, grade the stored work again and show who moved.

    Exits 0 if everything got a grade, 1 if some files could not be placed, 2 for bad usage or a bad course, and 3 for
    a fault of the grader.
    """
    started = time.monotonic()
    import msgspec

    from grader.course.loading import Course
    from grader.gradebook.workers import start_workers

    course = Course(folder)
    for id in exercises:
        course[id]
    if path and not path.exists():
        raise GradeError(f"There is no file or folder {path}.")
    if handed_in and not path:
        raise GradeError("--handed-in is for the work in a PATH. Stored work keeps its time.")
    with ExitStack() as stack:
        # First, so that they warm up while the database's library is imported.
        workers = [stack.enter_context(closing(item)) for item in start_workers(course.root, broker, jobs, fork=True)]
        from grader.gradebook.batch import Batch, refuse_other_course
        from grader.lms.intake import Intake

        if dry_run and path and "://" not in db and not os.path.exists(db):
            db = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "empty.db")
        book = stack.enter_context(open_book(db, create=bool(path)))
        by_default = note_if_bundled(folder)
        if by_default:
            refuse_other_course(book, course)
        gc.freeze()
        intake = Intake(path, course, exercises, book.student_ids) if path else None
        length = book.count(exercises) if intake is None else len(intake)
        hidden = not sys.stderr.isatty() or (as_json and sys.stdout.isatty())
        with click.progressbar(
            length=length, show_pos=True, file=sys.stderr, hidden=hidden, update_min_steps=max(1, length // 200)
        ) as bar:

            def watch(row: "Stored", outcome: str) -> None:
                bar.update(bar.pos < length)
                result = batch.result(outcome)
                if as_json:
                    named = msgspec.structs.replace(result, file=row.file, student=row.student)
                    sys.stdout.buffer.write(msgspec.json.encode(named) + b"\n")
                if result.status == "error":
                    kept = " Its earlier grade stands." * bool(row.version)
                    faults.setdefault(result.feedback[0].message + kept, []).append(row.file)

            faults: dict[str, list[str]] = {}
            batch = stack.enter_context(closing(Batch(book, course, workers, not no_cache, dry_run, watch)))
            try:
                if intake is None:
                    batch.grade_stored(exercises)
                else:
                    batch.grade_new(_timed(intake, handed_in, book))
            except KeyboardInterrupt:
                # The next run will not list those who have moved already.
                stored = "Nothing was stored." if dry_run else "What was graded is stored; run it again to finish."
                say(*_moved(batch), "", f"Stopped. {stored}", err=True)
                raise click.exceptions.Exit(130) from None
        sys.stdout.flush()
        say(*_summary(batch, intake, faults, time.monotonic() - started), err=as_json)
    codes = [problem.exit_code for problem in batch.problems.values()] + [3] * bool(faults)
    if intake is not None and not (batch.outcomes or codes or intake.listed):
        raise GradeError(f"{path} holds no .py file, notebook or zip to grade.")
    unplaced = intake is not None and (not batch.outcomes or not all(item.harmless for item in intake.listed))
    raise click.exceptions.Exit(max(codes, default=int(unplaced)))


def _timed(submissions: Iterable["Submission"], handed_in: str | None, book: "Gradebook") -> Iterable["Submission"]:
    if not handed_in:
        return submissions
    from grader.gradebook.policies import Policies, read_time

    when = read_time(handed_in, Policies(book).of("", "", "").zone).isoformat()
    return (item._replace(handed_in=item.handed_in or when) for item in submissions)


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"{title} ({len(lines)}):", *(f"  {line}" for line in lines)] if lines else []


def _summary(batch: "Batch", intake: "Intake | None", faults: dict[str, list[str]], seconds: float) -> list[str]:
    from grader.gradebook.records import near_duplicates

    tally, source = batch.outcomes, f" from a {intake.kind} download" if intake and intake.kind else ""
    graded = tally["passed"] + tally["failed"]
    split = f"{tally['passed']} passed, {tally['failed']} failed"
    lines = [f"Graded {count(graded, 'submission')}{source} in {seconds:.1f} s: {split}."]
    if reused := tally.total() - batch.run:
        lines.append(f"{reused} had a known result and did not need to run.")
    if intake is not None:
        lines += [f"Skipped {count(intake.litter, 'file')} of litter."] * bool(intake.litter)
        for title, harmless in (("Passed over", True), ("Could not be graded", False)):
            lines += _section(
                title, [f"{item.path}: {item.reason}." for item in intake.listed if item.harmless is harmless]
            )
        alike = near_duplicates(batch.book.student_ids())
        lines += _section("Kept apart, but may be one student", [listing(ids) for ids in alike])
    lines += _moved(batch) or ["Nobody moved."] * (intake is None and graded > 0)
    lines += _section("Look into the course", list(batch.warnings))
    ungraded = [f"{listing(files, 10)}: {cause}" for cause, files in faults.items()]
    lines += _section("Not graded, and tried again on the next run", ungraded)
    if batch.problems:
        lines += ["", f"{count(batch.ungraded, 'submission')} could not be graded:"]
        lines += [f"  {problem}" for problem in batch.problems.values()]
    return lines + ["", "This was a dry run: nothing was stored."] * batch.dry_run


def _moved(batch: "Batch") -> list[str]:
    from grader.gradebook.moves import moves

    moved = moves(batch)
    names = batch.book.students() if moved else {}
    rows = []
    for move in moved:
        before, after = ("not graded" if score is None else f"{score:g}" for score in (move.before, move.after))
        change = f"{before} -> {after}" if before != after else f"stays {after}"
        who = one_line(f"{move.student} {names[move.student].name}".strip())
        cases = "; ".join(one_line(case, 120) for case in move.cases[:2]) + f"; and {len(move.cases) - 2} more" * (
            len(move.cases) > 2
        )
        rows.append(f"{who}  {move.exercise}  {change}{f' ({move.note})' if move.note else ''}: {cases}")
    return _section("Would change" if batch.dry_run else "Changed", rows)
