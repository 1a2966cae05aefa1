"""Keeps each LMS's gradebook equal to ours.

Whatever can change a mark is a new row in `results`, `overrides` or `policies`, by any process. The outbox follows
those tables with a cursor, so no change can be missed, and sends the mark as it is at the time of sending.
"""

import logging
import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from grader.gradebook import tables as t
from grader.gradebook.book import Gradebook, chosen
from grader.gradebook.marks import Mark, marks
from grader.lms.lti.registry import Platform, Registry
from grader.lms.lti.services import Refusal, Services

log = logging.getLogger("grader")
_AT_ONCE, _CLAIMED = 4, 16
_LEASE = 10  # seconds for which a row is one server's; it is renewed while that server lives
_LONGEST_PAUSE, _MOST_TRIES = 300, 2000  # about a week in all
_UNSURE = "?"  # in place of the score that arrived, while a new submission may or may not have
_CANVAS = "https://canvas.instructure.com/lti/submission"
c = t.links.c


def undelivered(book: Gradebook, context: str | None) -> list[Any]:
    query = (
        sa.select(t.links, t.students.c.name)
        .join(t.students)
        .where(c.problem.is_not(None), *chosen(t.links, (), context))
    )
    return list(book.rows(query.order_by(c.due.is_not(None), c.student)))


def retry(book: Gradebook, context: str | None) -> None:
    with book.writing() as connection:
        stuck = t.links.update().where(c.problem.is_not(None), *chosen(t.links, (), context))
        connection.execute(stuck.values(due=time.time(), tries=0, changes=c.changes + 1))


class Outbox:
    def __init__(self, registry: Registry, services: Services) -> None:
        self._book, self._registry, self._services = registry.book, registry, services
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._senders = ThreadPoolExecutor(_AT_ONCE)
        self._in_hand: set[str] = set()
        self._renewed = 0.0
        self._paused: dict[str, float] = {}  # platforms that are down or throttling, and until when

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        self._senders.shutdown(cancel_futures=True)

    def _run(self) -> None:
        while not self._stop.wait(0.01 if self._in_hand else 0.25):
            try:
                if len(self._in_hand) <= _AT_ONCE or time.time() > self._renewed + _LEASE / 4:
                    self._follow()
                    for link in self._claim():
                        self._in_hand.add(link.id)
                        self._senders.submit(self._handle, link)
            except Exception:
                log.exception("The outbox could not be read")
                self._stop.wait(2)

    def _follow(self) -> None:
        followed = (t.results, t.overrides, t.policies)
        latest = self._book.rows(
            sa.select(*(sa.select(sa.func.max(table.c.number)).scalar_subquery() for table in followed))
        )[0]
        cursors = dict(self._book.rows(t.cursors.select()))
        for table, last in zip(followed, latest, strict=True):
            if (last or 0) <= cursors.get(table.name, 0):
                continue
            # Writers take turns, so no row with a lower number can still be on its way.
            new = table.c.number.between(cursors.get(table.name, 0) + 1, last)
            owners = (
                sa.select(t.submissions.c.student).join(t.results) if table is t.results else sa.select(table.c.student)
            )
            touched = [] if table is t.policies else [c.student.in_(owners.where(new))]
            with self._book.writing() as connection:
                connection.execute(
                    t.links.update()
                    .where(*touched)
                    .values(changes=c.changes + 1, due=sa.func.coalesce(c.due, time.time()))
                )
                insert = self._book.insert(t.cursors).values(name=table.name, number=last)
                connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"number": last}))

    def _claim(self) -> list[Any]:
        now, held = time.time(), list(self._in_hand)
        paused = [platform for platform, until in list(self._paused.items()) if until > now]
        # Moodle compares timestamps in whole seconds, and with its own time of receipt.
        ready = (
            c.due <= now,
            c.busy_until <= now,
            c.replied < math.floor(now),
            c.platform.not_in(paused),
            c.id.not_in(held),
        )
        query = t.links.select().where(*ready).order_by(c.due).limit(max(0, _CLAIMED - len(held)))
        if not (self._book.rows(query) or (held and now > self._renewed + _LEASE / 4)):
            return []
        with self._book.writing() as connection:
            links = list(connection.execute(query))
            ours = c.id.in_([link.id for link in links]) | (c.id.in_(held) & (c.busy_until > 0))
            connection.execute(t.links.update().where(ours).values(busy_until=now + _LEASE))
        self._renewed = now
        return links

    def _handle(self, link: Any) -> None:
        try:
            done: dict[str, Any] = {}
            if self._paused.get(link.platform, 0) <= time.time():
                done = self._attempt(link)
            if "sent" in done:  # unless a launch has meanwhile pointed the link elsewhere
                moved = (c.exercise != link.exercise) | (c.item_url != (link.item_url or c.item_url))
                done["sent"] = sa.case((moved, None), else_=done["sent"])
            if "due" in done:  # unless the mark changed meanwhile
                done["due"] = sa.case(
                    (c.changes == link.changes, sa.cast(done["due"], sa.Double)), else_=done["due"] or c.due
                )
            self._update(link, busy_until=0, **done)
        except Exception:
            log.exception("A mark could not be sent; it will be tried again")
        finally:
            self._in_hand.discard(link.id)

    def _update(self, link: Any, **values: Any) -> None:
        with self._book.writing() as connection:
            connection.execute(t.links.update().where(c.id == link.id).values(**values))

    def _attempt(self, link: Any) -> dict[str, Any]:
        """The new state of the link."""
        mark = marks(self._book, [link.exercise], students=[link.student]).get((link.student, link.exercise))
        platform, settled = self._registry.platform(link.platform), {"due": None, "tries": 0, "problem": None}
        # With no mark nothing is sent: a score without a value would erase the grade.
        if not (platform and mark and mark.score is not None and mark.max_score):
            return settled
        if link.sent == _text(mark):  # a submission that changed nothing must not pass for new at the next regrade
            return settled | {"reported": _latest(mark) or link.reported}
        try:
            self._deliver(platform, link, mark)
            return settled | {"sent": _text(mark), "replied": time.time()}
        except Refusal as refusal:
            return self._failed(link, refusal)
        except Exception as error:
            log.exception("A mark could not be sent")
            return self._failed(link, Refusal(f"It could not be sent ({type(error).__name__}); see the log.", 500))

    def _failed(self, link: Any, refusal: Refusal) -> dict[str, Any]:
        now, pause = time.time(), min(2 ** min(link.tries, 10), _LONGEST_PAUSE)
        again = (refusal.passing or _is_stale(refusal)) and link.tries < _MOST_TRIES
        if refusal.status in (0, 429, 502, 503, 504):
            self._paused[link.platform] = now + min(pause, 30)
        return {"due": now + pause if again else None, "tries": link.tries + 1, "problem": str(refusal), "replied": now}

    def _deliver(self, platform: Platform, link: Any, mark: Mark) -> None:
        assert mark.score is not None and mark.max_score
        url = link.item_url or self._services.line_item(
            platform, link.items_url, link.resource, link.exercise, mark.max_score
        )
        latest = _latest(mark) or link.reported
        is_new = _is_canvas(url) and (latest != link.reported or self._was_lost(platform, url, link))
        # Canvas counts an attempt for each new submission, so each is told at most once: it is noted before it is sent.
        found = sa.func.coalesce(c.item_url, url)
        self._update(link, item_url=found, reported=latest, sent=_UNSURE if is_new else None)
        try:
            try:
                self._services.post_score(platform, url, _score(link.subject, mark, url, is_new))
            except Refusal as refusal:
                if not (refusal.status == 422 and is_new):
                    raise
                self._services.post_score(platform, url, _score(link.subject, mark, url, False))  # no attempt was left
        except Refusal as refusal:
            if not refusal.unclear:
                self._update(link, reported=link.reported, sent=_UNSURE if link.sent == _UNSURE else None)
            if not (_is_stale(refusal) and self._is_held(platform, url, link.subject, mark.score / mark.max_score)):
                raise

    def _was_lost(self, platform: Platform, url: str, link: Any) -> bool:
        """A new submission got no clear reply, and the platform has no score at all."""
        try:
            return bool(link.sent == _UNSURE and self._services.share_held(platform, url, link.subject) is None)
        except Refusal as refusal:
            if refusal.passing:
                raise
            return False

    def _is_held(self, platform: Platform, url: str, subject: str, share: float) -> bool:
        try:
            held = self._services.share_held(platform, url, subject)
        except (Refusal, ValueError, TypeError):
            return False
        return held is not None and math.isclose(held, share, abs_tol=1e-5)


def _text(mark: Mark) -> str:
    return f"{mark.score}/{mark.max_score}"


def _latest(mark: Mark) -> str | None:
    """The last submission that is graded and is an attempt."""
    return next((item.id for item in reversed(mark.attempts) if item.version and not item.free), None)


def _is_canvas(url: str) -> bool:
    return "/api/lti/courses/" in url


def _is_stale(refusal: Refusal) -> bool:
    """The platform has a later timestamp. That does not prove that it has this score."""
    return refusal.status == 409 or (refusal.status == 400 and "timestamp" in str(refusal).lower())


def _stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _score(subject: str, mark: Mark, url: str, is_new: bool) -> dict[str, Any]:
    score = {
        "userId": subject,
        "scoreGiven": mark.score,
        "scoreMaximum": mark.max_score,
        "activityProgress": "Submitted",
        "gradingProgress": "FullyGraded",  # any other erases the grade on some platforms
        "timestamp": _stamp(time.time()),
    }
    if not _is_canvas(url):
        return score
    # Or Canvas would judge lateness by the time of sending.
    when = {"submittedAt": _stamp(mark.counted.received)} if mark.counted else {}
    return score | {_CANVAS: {"new_submission": is_new}} | ({"submission": when} if when else {})
