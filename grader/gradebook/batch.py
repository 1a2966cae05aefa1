"""Grades many submissions on many workers. It holds only a window of them, however large the class."""

import queue
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

import msgspec
import sqlalchemy as sa

from grader.course.files import Files
from grader.course.loading import Course
from grader.errors import GradeError
from grader.gradebook import tables as t
from grader.gradebook.book import PAGE, Gradebook, as_stored
from grader.gradebook.jobs import Done, Worker
from grader.gradebook.records import Grading, Stored, Submission
from grader.gradebook.versions import Version, version_of
from grader.result import Result

_CHUNK = 25  # submissions in one job
_PAGE_BYTES = 8 << 20
_RECORD_EVERY = 250


class Batch:
    """With `dry_run`, nothing is written. `watch` hears of each submission once it has its outcome."""

    def __init__(
        self,
        book: Gradebook,
        course: Course,
        workers: Sequence[Worker],
        cache: bool = True,
        dry_run: bool = False,
        watch: Callable[[Stored, str], None] = lambda *_: None,
    ) -> None:
        self.book, self._course, self._cache, self.dry_run, self._watch = book, course, cache, dry_run, watch
        self.outcomes: Counter[str] = Counter()
        self.run = 0  # how many were really run, and not found in the cache
        self.changes: list[Grading] = []  # to submissions that had a result before
        self.case_names: dict[str | None, list[str]] = {}
        self.warnings: dict[str, None] = {}
        self.problems: dict[str, GradeError] = {}  # exercises that could not be graded
        self.ungraded = 0  # submissions to those
        self.result: Callable[[str], Result] = lru_cache(maxsize=4096)(self._result)
        self._versions: dict[str, Version | None] = {}
        self._workers, self._idle = len(workers), queue.SimpleQueue[Worker]()
        for worker in workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(len(workers))
        self._finished = queue.SimpleQueue[tuple[Version, list[list[Stored]], Future[Done]]]()
        self._jobs = 0
        self._waiting: dict[tuple[str, str], list[Stored]] = {}  # by version and source, to grade alike work once
        self._seen: dict[tuple[str, str], str] = {}  # the cache of a dry run
        self._gradings: list[Grading] = []
        self._recorded = time.monotonic()
        self._bodies: dict[str, str] = {}
        self._new_versions: list[Version] = []

    def grade_new(self, submissions: Iterable[Submission]) -> None:
        """Store and grade. Work that the gradebook holds already is not added again."""
        for page in _pages(submissions):
            rows = [as_stored(submission) for submission in page]
            held = self.book.find([row.id for row in rows])
            new = [pair for pair in zip(page, rows, strict=True) if pair[1].id not in held]
            if new and not self.dry_run:
                with self.book.writing() as connection:
                    self.book.store(connection, new)
            contents = {row.source: submission.source for submission, row in zip(page, rows, strict=True)}
            standing = [held[row.id]._replace(file=row.file) if row.id in held else row for row in rows]
            self._dispatch(standing, lambda _, contents=contents: contents)  # type: ignore[misc]
        self._finish()

    def grade_stored(self, exercises: Collection[str] = (), context: str | None = None) -> None:
        for page in self.book.pages(exercises, context):
            self._dispatch(page, self.book.contents)
        self._finish()

    def _result(self, outcome: str) -> Result:
        body = self._bodies.get(outcome)
        return msgspec.json.decode(body, type=Result) if body else self.book.result(outcome)

    def _version(self, exercise: str) -> Version | None:
        if exercise not in self._versions:
            try:
                self._versions[exercise] = version_of(self._course[exercise])
            except GradeError as problem:
                self._versions[exercise], self.problems[exercise] = None, problem
        return self._versions[exercise]

    def _dispatch(self, page: list[Stored], read: Callable[[list[str]], dict[str, bytes]]) -> None:
        stale = []
        for row in page:
            if not (version := self._version(row.exercise)):
                self.ungraded += 1
            elif self._cache and row.version == version.digest and row.outcome:
                self._tell(row, row.outcome)
            else:
                stale.append((row, version))
        cached = self.book.cached([row.source for row, _ in stale]) if self._cache and stale else {}
        cached |= {(item.version, item.submission.source): item.outcome for item in self._gradings if item.version}
        groups: dict[Version, list[list[Stored]]] = defaultdict(list)
        for row, version in stale:
            key = version.digest, row.source
            if self._cache and (outcome := cached.get(key) or self._seen.get(key)):
                self._gradings.append(Grading(row, version.digest, outcome))
            elif self._cache and key in self._waiting:
                self._waiting[key].append(row)
            else:
                groups[version].append(self._waiting.setdefault(key, [row]) if self._cache else [row])
        contents = read([group[0].source for alike in groups.values() for group in alike]) if groups else {}
        for version, alike in groups.items():
            size = max(1, min(_CHUNK, len(alike) // (2 * self._workers)))
            for start in range(0, len(alike), size):
                self._send(version, alike[start : start + size], contents)
        while self._jobs > 8 * self._workers:
            self._collect()
        if len(self._gradings) >= _RECORD_EVERY:
            self._record()

    def _send(self, version: Version, groups: list[list[Stored]], contents: dict[str, bytes]) -> None:
        future = self._threads.submit(self._work, version, [contents[group[0].source] for group in groups])
        future.add_done_callback(lambda _: self._finished.put((version, groups, future)))
        self._jobs += 1

    def _work(self, version: Version, sources: list[bytes]) -> Done:
        if problem := self.problems.get(version.exercise):
            raise problem
        worker = self._idle.get()
        try:
            return worker.run(version, sources)
        finally:
            self._idle.put(worker)

    def _collect(self) -> None:
        version, groups, future = self._finished.get()
        self._jobs -= 1
        for group in groups:
            self._waiting.pop((version.digest, group[0].source), None)
        try:
            done = future.result()
        except GradeError as problem:
            self.problems.setdefault(version.exercise, problem)
            self.ungraded += sum(map(len, groups))
            return
        if done.cases and version.digest not in self.case_names:
            self.case_names[version.digest] = done.cases
            self._new_versions.append(version)
        self.warnings.update(dict.fromkeys(done.warnings))
        self._bodies.update(done.bodies)
        self.run += len(groups)
        for group, outcome in zip(groups, done.outcomes, strict=True):
            self._gradings += [
                Grading(row, None if outcome in done.faults else version.digest, outcome) for row in group
            ]
        if len(self._gradings) >= _RECORD_EVERY or time.monotonic() > self._recorded + 1:
            self._record()

    def _record(self) -> None:
        gradings, self._gradings, self._recorded = self._gradings, [], time.monotonic()
        if self.dry_run:
            self._seen.update(
                ((item.version, item.submission.source), item.outcome) for item in gradings if item.version
            )
        else:
            with self.book.writing() as connection:
                for version in self._new_versions:
                    self.book.add_version(connection, version, self.case_names[version.digest])
                for start in range(0, len(gradings), PAGE):
                    self.book.record(connection, gradings[start : start + PAGE], self._bodies)
        for grading in gradings:
            if grading.version and grading.submission.outcome not in (None, grading.outcome):
                self.changes.append(grading)
            self._tell(grading.submission, grading.outcome)
        if not self.dry_run:
            self._bodies, self._new_versions = {}, []

    def _tell(self, row: Stored, outcome: str) -> None:
        self.outcomes[self.result(outcome).status] += 1
        self._watch(row, outcome)

    def _finish(self) -> None:
        while self._jobs:
            self._collect()
        if self._gradings:
            self._record()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _pages(submissions: Iterable[Submission]) -> Iterator[list[Submission]]:
    page: list[Submission] = []
    size, most = 0, 64  # a short first page sets the workers going
    for submission in submissions:
        page.append(submission)
        size += len(submission.source)
        if len(page) >= most or size > _PAGE_BYTES:
            yield page
            page, size, most = [], 0, PAGE
    if page:
        yield page


def refuse_other_course(book: Gradebook, course: Course) -> None:
    """For a course that nobody named: the gradebook may be another's, with exercises of the same names."""
    held = sa.select(t.versions.c.exercise, t.versions.c.files).where(t.versions.c.exercise.in_(course.ids))
    for id, files in book.rows(held):
        if (spec := msgspec.msgpack.decode(files, type=Files).spec) != course[id].files.spec:
            raise GradeError(f"{book.name} was graded with another course's {spec}. Name that course with --course.")
