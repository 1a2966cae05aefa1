"""Runs a whole program on some standard input, and keeps its prompts apart from its output."""

from __future__ import annotations

import io
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

MAX_OUTPUT = 400_000  # bytes


class _Output(io.BytesIO):
    def write(self, data: Any) -> int:
        super().write(bytes(data[: max(0, MAX_OUTPUT + 1 - self.tell())]))
        return len(data)

    def close(self) -> None:
        pass


def run_program(statements: list[CodeType], names: dict[str, Any], text: str) -> list[Any]:
    """The output, and for each `input()` its prompt and how many bytes had been written by then."""
    output, real = _Output(), sys.stdout
    prompts: list[Any] = []

    def read_line(prompt: object = "", /) -> str:
        stream.flush()
        if not (line := sys.stdin.readline()):
            raise EOFError("EOF when reading a line")
        if len(prompts) < 2000:
            prompts.append([output.tell(), str(prompt)[:200]])
        return line.removesuffix("\n")

    module = sys.modules["__main__"] = type(sys)("__main__")
    vars(module).update(names, __name__="__main__")
    names["__builtins__"]["input"] = read_line
    sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    stream = sys.stdout = io.TextIOWrapper(output, "utf-8", "backslashreplace", "\n")
    try:
        for code in statements:
            exec(code, vars(module))
    except SystemExit:
        pass
    finally:
        stream.flush()
        sys.stdout = real
    return [output.getvalue().decode("utf-8", "replace"), prompts]
