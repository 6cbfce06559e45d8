"""Run a reader's code as a notebook would. This module is sent to the browser."""

import ast
import io
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

FILE = "<your code>"
MOST_CHARACTERS = 20_000
MOST_CHARTS = 20

# Receives a kind ("text", "error" or "chart") and the text or the Vega-Lite specification.
Emit = Callable[[str, Any], None]


class Screen(io.TextIOBase):
    """Passes output on, up to a limit, so that an endless loop cannot flood the page."""

    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self.characters = MOST_CHARACTERS
        self.charts = MOST_CHARTS

    def write(self, text: str) -> int:
        if text and self.characters >= 0:
            self.emit("text", text[: self.characters])
            self.characters -= len(text)
            if self.characters < 0:
                self.emit("text", "\n[The rest of the output is not shown.]\n")
        return len(text)

    def run(self, code: str) -> dict[str, Any]:
        """Run code with no names left over from other runs, and return the names that it made."""
        names = {"display": self.display}
        value = evaluate(code, names)
        if value is not None:
            self.display(value)
        return names

    def display(self, *values: Any) -> None:
        altair = sys.modules.get("altair")
        for value in values:
            if altair is None or not isinstance(value, altair.TopLevelMixin):
                self.write(f"{value!r}\n")
            elif self.charts > 0:
                self.charts -= 1
                self.emit("chart", value.to_dict())
            else:
                self.write(f"[Only {MOST_CHARTS} charts are shown.]\n")


@contextmanager
def showing(emit: Emit) -> Iterator[Screen]:
    """Show what is printed inside, and any error."""
    screen: Any = Screen(emit)
    with redirect_stdout(screen), redirect_stderr(screen):
        try:
            yield screen
        except BaseException as error:  # sys.exit() too: it must not end the interpreter.
            emit("error", describe(error))


def evaluate(code: str, names: dict[str, Any], file: str = FILE) -> Any:
    """Run code among these names. Returns the value of its last line, if that has one."""
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    names["__name__"] = "__main__"
    module = ast.parse(code, file)
    last = module.body[-1] if module.body else None
    if not isinstance(last, ast.Expr) or code.rstrip().endswith(";"):
        return exec(compile(module, file, "exec"), names)
    module.body.pop()
    exec(compile(module, file, "exec"), names)
    return eval(compile(ast.Expression(last.value), file, "eval"), names)


def describe(error: BaseException) -> str:
    """The error, under those lines of the reader's own code that led to it."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE
    ]
    lines = [f"Line {frame.lineno}: {frame.line}\n" for frame in frames[-5:]]
    if isinstance(error, ModuleNotFoundError):
        lines.append(f"ModuleNotFoundError: {error.name} is not available in the browser")
    else:
        lines += traceback.format_exception_only(error)
    return "".join(lines).rstrip()[:MOST_CHARACTERS]


def forget(packages: list[str]) -> None:
    """Have the book's packages imported afresh, whatever an earlier run did to them."""
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]


def run(emit: Emit, code: str) -> None:
    with showing(emit) as screen:
        screen.run(code)
