"""One submission's time in the sandbox: load it, make calls, and carry on in a new process after a crash."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from grader.errors import GraderFault
from grader.sandbox.budget import Budget
from grader.sandbox.children import Child
from grader.sandbox.inside.wire import MAX_REPLY
from grader.sandbox.replies import CRASHED, SKIPPED, Reply, read_reply

_FATAL = ("timeout", "memory", "crashed")
_ENDS_A_CALL = ("value", "raised", "refused", *_FATAL)
_MAX_BYTES = 32 << 20  # of replies from one submission
_MAX_RESTARTS = 40  # for modules to import ahead and statements to leave out
_GRACE = 0.01  # seconds to find the looping line, and again to report it
_STALLED = 120  # wall-clock seconds in which a process got no time at all


class SetupFailed(Exception):
    """The trusted code that runs before the submission raised."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Run:
    """Use as a context manager. Nothing of a batch is sent before the last batch has been answered, so
    replies to earlier batches, `notes` and `missing` cannot hold anything from a later one.
    """

    def __init__(self, spawn: Callable[[], Child], job: dict[str, Any], time_limit: float) -> None:
        self.notes: list[Reply] = []  # top-level statements that printed or failed
        self.missing: tuple[str, ...] = ()  # the wanted names that were not defined
        self._spawn, self._job = spawn, job
        self._budget = Budget(time_limit)
        self._child: Child | None = None
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._bytes = self._restarts = 0
        self._first_load = True
        self._given_up = self._was_slow = False
        self._case_start, self._requests = 0.0, 0

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def call(self, calls: list[bytes]) -> list[Reply]:
        """One reply for each compiled call. An empty first batch only loads the submission."""
        replies: list[Reply] = []
        if self._child and calls:
            self._child.send(calls)
        while len(replies) < len(calls) or self._first_load:
            if not self._child and not self._load(calls[len(replies) :]):
                return replies + [SKIPPED] * (len(calls) - len(replies))
            while self._child and len(replies) < len(calls):
                reply = self._next("case")
                if self._needs_restart(reply):
                    break
                replies.append(reply if reply.kind in _ENDS_A_CALL else CRASHED)
                if replies[-1].kind in _FATAL or self._budget.spent:
                    self.stop()
        return replies

    @property
    def spent(self) -> bool:
        return self._given_up or self._budget.spent or self._bytes > _MAX_BYTES

    def begin_case(self) -> None:
        """The requests that follow share one case's time."""
        self._case_start, self._requests = self._child.seconds() if self._child else 0.0, 0

    def give_up_case(self) -> None:
        self._budget.charge("case", self._budget.allowance("case"), overran=True)
        self.stop()

    def ask(self, request: bytes) -> Reply | None:
        """One request of a link. None if the process had to be replaced, and the case must start again."""
        if not self._child:
            if not self._load([]):
                return SKIPPED
            self.begin_case()
        assert self._child
        self._child.send([request])
        reply = self._next("case")
        if self._needs_restart(reply):
            return None
        self._requests += 1
        # Quick requests never meet the clock in `_next`, but an endless iterator is made of them.
        if self._child and reply.kind == "value" and (self._requests % 32 == 0 or self._was_slow):
            if self._child.seconds() - self._case_start > self._budget.allowance("case"):
                self.give_up_case()
                return Reply("timeout")
        if reply.kind != "value":  # it may be in the middle of a callback, which will never be answered
            self.stop()
        return reply if reply.kind in _ENDS_A_CALL else CRASHED

    def _load(self, calls: list[bytes]) -> bool:
        """Start a process, leaving out top-level statements that kill it. False if that is hopeless."""
        loaded = False
        while not (loaded or self.spent):
            self._start(calls)
            loaded = self._follow_load()
        self._first_load = False
        return loaded

    def _start(self, calls: list[bytes]) -> None:
        child = self._child = self._spawn()
        child.send(self._job | {"calls": calls})
        deadline = time.monotonic() + _STALLED
        while not self._lines and self._read(child) is not False and time.monotonic() < deadline:
            pass
        first = read_reply(self._lines.popleft()) if self._lines else CRASHED
        if first.kind != "confined":
            raise GraderFault("The sandbox could not confine the submission, so it was not run.")
        child.pid = first.index

    def _follow_load(self) -> bool:
        notes = [note for note in self.notes if note.kind in _FATAL]
        step, last = None, -1
        while self._child and not self._budget.spent:
            reply = self._next("statement")
            if reply.kind == "ready":
                if self._first_load:
                    self.notes, self.missing = notes, reply.names
                return True
            if reply.kind == "bad-setup" and self._job["trusted"]:
                raise SetupFailed(reply)
            if self._needs_restart(reply):
                return False
            if reply.kind == "step" and reply.index > last:
                step, last = reply, reply.index
            elif reply.kind in ("done", "raised", "refused"):
                if len(notes) < 100:
                    notes.append(reply)
            else:
                kind = reply.kind if reply.kind in _FATAL else "crashed"
                if self._first_load:
                    self.notes = [*notes, Reply(kind, lines=step.lines if step else ())]
                self._restarts += 1
                self._given_up = step is None or self._restarts > _MAX_RESTARTS
                self._job["skip"] = [*self._job["skip"], last]
                break
        self.stop()
        return False

    def _needs_restart(self, reply: Reply) -> bool:
        if reply.kind != "need" or not reply.names or self._restarts >= _MAX_RESTARTS:
            return False
        self._restarts += 1
        self._job["modules"] = [*self._job["modules"], reply.names[0]]
        self.stop()
        return True

    def _next(self, unit: str) -> Reply:
        """The next reply. The clock is only read once a process has been silent for a tick."""
        if self._lines:
            return read_reply(self._lines.popleft())
        child = self._child
        assert child
        start, used, interrupts, moved = None, 0.0, 0, time.monotonic()
        allowance, ended = self._budget.allowance(unit), None
        while not (self._lines or ended):
            heard = self._read(child)
            if heard is False:
                ended = CRASHED
            elif not self._lines:
                now = child.seconds()
                start = now if start is None else start
                if now - start > used:
                    used, moved = now - start, time.monotonic()
                elif time.monotonic() - moved > _STALLED:
                    raise GraderFault("The machine is too busy to run the submission.")
                if used > allowance + interrupts * _GRACE:
                    interrupts += 1
                    if interrupts > 2:
                        ended = Reply("timeout")
                    else:
                        child.interrupt()
        reply = ended or read_reply(self._lines.popleft())
        if interrupts and reply.kind != "timeout":
            reply = Reply("timeout")
        self._was_slow = start is not None
        if start is not None:
            self._budget.charge(unit, used, overran=reply.kind in _FATAL)
        return reply

    def _read(self, child: Child) -> bool | None:
        """Gather whole lines. None if nothing came; False if nothing more will."""
        data = child.receive()
        if data is None:
            return None
        if not data:
            child.check_death()
            return False
        *lines, self._partial = (self._partial + data).split(b"\n")
        self._bytes += len(data) + 100 * len(lines)  # many short lines are work too
        if self._bytes > _MAX_BYTES or len(self._partial) > MAX_REPLY:
            return False
        self._lines.extend(lines)
        return True

    def stop(self) -> None:
        """End the process. The next request starts another."""
        if self._child:
            self._child.close()
        self._child, self._partial = None, b""
        self._lines.clear()
