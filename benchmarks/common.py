"""What the benchmarks share. The yardstick and the corpus live outside the project, in `--shared`."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="holds tools/ and corpus/")
    return made


def make_class(shared: Path, folder: Path, count: int) -> list[Path]:
    subprocess.run([sys.executable, shared / "tools/make_class.py", folder, str(count)], check=True)
    return sorted(folder.glob("*.py"))


def floor(shared: Path, folder: Path) -> float:
    """Files a second for a bare fork and Landlock, on every core."""
    return float(subprocess.check_output([sys.executable, shared / "tools/floor.py", folder]).split()[-1])


def write_spec(course: Path, id: str, solution: str, cases: list[dict[str, object]], **fields: object) -> None:
    for folder in ("exercises", "solutions"):
        (course / folder).mkdir(parents=True, exist_ok=True)

    def table(items: dict[str, object]) -> str:
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in items.items())

    spec = table({"kind": "function", "prompt": id, **fields}) + "".join(f"[[cases]]\n{table(c)}" for c in cases)
    (course / "exercises" / f"{id}.toml").write_text(spec, encoding="utf-8")
    (course / "solutions" / f"{id}.py").write_text(solution, encoding="utf-8")
