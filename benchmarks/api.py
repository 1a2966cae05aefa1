"""The API and the pages on loopback: latency when idle, steady rate, a deadline burst, and pages of a large class."""

import json
import statistics
import tempfile
import time
from pathlib import Path

from common import SOURCES, floor, make_class, parser
from serving import BACKEND, Connection, Running, each, server


async def graded(connection: Connection, work: tuple[str, str, bool]) -> float:
    student, source, is_right = work
    start = time.perf_counter()
    reply = await connection.ask(
        "/api/submissions?wait=true", {"student": student, "exercise": "residuals", "source": source}
    )
    assert json.loads(reply)["result"]["status"] == ("passed" if is_right else "failed")
    return time.perf_counter() - start


def burst(port: int, works: list[tuple[str, str, bool]]) -> None:
    async def hand_in(connection: Connection, work: tuple[str, str, bool]) -> tuple[str, bool]:
        reply = await connection.ask(
            "/api/submissions", {"student": work[0], "exercise": "residuals", "source": work[1]}
        )
        return json.loads(reply)["id"], work[2]

    async def check(connection: Connection, receipt: tuple[str, bool]) -> bool:
        result = json.loads(await connection.ask(f"/api/submissions/{receipt[0]}?wait=true"))["result"]
        return bool(result) and (result["status"] == "passed") == receipt[1]

    start = time.perf_counter()
    receipts = each(port, works, hand_in, 500)
    stored = time.perf_counter() - start
    right = sum(each(port, receipts, check, 8))
    times = f"stored in {stored:.1f} s, all read back in {time.perf_counter() - start:.1f} s"
    print(f"burst of {len(works)} on 500 connections: {times}; {len(works) - right} lost or wrong")


def pages(running: Running, student: str, size: int) -> None:
    async def load(connection: Connection, page: tuple[str, str]) -> float:
        start = time.perf_counter()
        await connection.ask(page[0], token=page[1])
        return time.perf_counter() - start

    own = json.loads(
        each(running.port, [0], lambda connection, _: connection.ask("/api/tokens", {"student": student}))[0]
    )["token"]
    views = {"/view/": own, "/view/exercise?id=residuals": own, "/api/marks?format=csv": BACKEND}
    views |= dict.fromkeys(("/view/report", "/view/students", f"/view/student?id={student}"), running.instructor)
    times = {page[0]: statistics.median(each(running.port, [page] * 5, load)) for page in views.items()}
    print(
        f"pages, {size} students: "
        + ", ".join(f"{path.partition('?')[0]} {value * 1000:.0f} ms" for path, value in times.items())
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--files", type=int, default=5000)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as name, server(Path(name)) as running:
        files = make_class(given.shared, Path(name, "class"), given.files)
        works = [(file.stem, file.read_text(), file.stem.endswith("right")) for file in files]
        each(running.port, works[:20], graded, 4)
        for kind, source in SOURCES.items():
            times = each(
                running.port, [(kind, source, kind in ("right", "numpy"))] * (1 if kind == "looping" else 100), graded
            )
            print(f"idle, {kind}: median {statistics.median(times) * 1000:.1f} ms")
        pages(running, works[0][0], 24)
        limit, start = floor(given.shared, Path(name, "class")), time.perf_counter()
        each(running.port, works, graded, 32)
        rate = len(works) / (time.perf_counter() - start)
        print(f"32 clients: {rate:.0f} graded a second; floor {limit:.0f} files/s, ratio {rate / limit:.2f}")
        burst(running.port, [(f"late-{student}", *rest) for student, *rest in works])
        pages(running, works[0][0], 2 * len(works) + 4)


if __name__ == "__main__":
    main()
