"""Workers on other machines, by Celery on Redis.

Nothing is entrusted to the broker or a worker. A job that gets no reply is sent again, and the first reply is used.
"""

import contextlib
import logging
import os
import time
import uuid
from functools import cache, lru_cache
from typing import Any

import redis
from celery import Celery, signals
from kombu.exceptions import OperationalError

from grader.errors import GradeError, GraderFault
from grader.gradebook.jobs import JobRunner, Worker

log = logging.getLogger(__name__)
_QUEUE = "grade"
_FIRST_WAIT, _LONGEST_WAIT = 8, 300  # seconds before a job is sent again; it doubles, as the job may just be slow
_LOST = (redis.RedisError, OperationalError, OSError)


def celery_app(url: str) -> Any:
    if not url.startswith(("redis://", "rediss://")):
        raise GradeError("The broker must be a redis:// or rediss:// URL.")
    app = Celery("grade", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        task_acks_late=True,  # so that a busy process holds no job back from an idle one
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_pool_limit=None,
        broker_transport_options={"max_retries": 0, "socket_connect_timeout": 5},
    )

    def do_job(message: bytes, reply_to: str) -> None:
        reply = _runner().answer(message)
        with contextlib.suppress(*_LOST):
            both = _redis(url).pipeline()
            both.rpush(reply_to, reply)
            both.expire(reply_to, 2 * _LONGEST_WAIT)
            both.execute()

    app.task(name="grade.job")(do_job)
    return app


@cache
def _runner() -> JobRunner:
    return JobRunner()


@cache
def _redis(url: str) -> redis.Redis:
    return redis.Redis.from_url(url, socket_connect_timeout=5, socket_timeout=30)


def work(url: str, processes: int) -> None:
    """Serve jobs until stopped."""
    from grader.gradebook.workers import settle
    from grader.sandbox.inside.kernel import die_with

    parent = os.getpid()

    def prepare(**_: object) -> None:
        die_with(parent)
        settle(None)

    signals.worker_process_init.connect(prepare, weak=False)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    celery_app(url).worker_main(["--quiet", "worker", f"--concurrency={processes}", *quiet])


class RemoteWorker(Worker):
    def __init__(self, root: str, app: Any, url: str) -> None:
        super().__init__(root)
        self._app, self._redis, self._closed = app, _redis(url), False

    def exchange(self, message: bytes) -> bytes:
        reply_to, wait, resend = f"grade:reply:{uuid.uuid4().hex}", _FIRST_WAIT, 0.0
        while not self._closed:
            try:
                if time.monotonic() >= resend:
                    if resend:
                        _warn("No worker has replied yet, so the job is sent again. Is `grade worker` running?")
                    self._app.send_task("grade.job", (message, reply_to), ignore_result=True, expires=_LONGEST_WAIT)
                    resend, wait = time.monotonic() + wait, min(2 * wait, _LONGEST_WAIT)
                reply: Any = self._redis.blpop([reply_to], timeout=1)
                if reply:
                    return bytes(reply[1])
            except _LOST as error:
                _warn(f"The broker cannot be reached ({type(error).__name__}). Trying again.")
                resend, wait = 0.0, _FIRST_WAIT  # it may have lost the job
                time.sleep(0.5)
        raise GraderFault("The grader was stopped.")

    def close(self) -> None:
        self._closed = True


def _warn(message: str) -> None:
    _warn_once(message, int(time.monotonic() // 60))


@lru_cache(maxsize=8)
def _warn_once(message: str, _minute: int) -> None:
    log.warning(message)
