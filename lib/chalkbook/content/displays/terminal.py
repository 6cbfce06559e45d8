"""Printed text as a terminal would be left showing it, after every redraw."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from nbformat import NotebookNode, v4

from chalkbook.content.displays.progress import without_timings

CONTROL = re.compile(r"\r(?!\n)|[\b\x1b]")
TOKEN = re.compile(
    r"\x1b\[(?P<numbers>[0-?]*)[ -/]*(?P<command>[@-~])"
    r"|\x1b\][^\a\x1b]*(?:\a|\x1b\\)|\x1b[ -/]*[0-~]?"  # links, window titles and the like
    r"|(?P<move>[\r\n\b])|(?P<text>[^\r\n\b\x1b]+)"
)


class Style(NamedTuple):
    """ANSI codes for weight, colour and background. Zero is the default."""

    weight: int = 0
    colour: int = 0
    background: int = 0

    def after(self, codes: list[int]) -> "Style":
        """myst-nb knows eight colours, so the nearest of them stands for any other."""
        style, rest = self, iter(codes)
        for code in rest:
            if code in (38, 48):
                code += _nearest_colour(rest) - 8
            elif 90 <= code <= 107:
                code -= 60
            if code == 0:
                style = Style()
            elif code in (1, 2, 22):
                style = style._replace(weight=0 if code == 22 else code)
            elif 30 <= code <= 39:
                style = style._replace(colour=0 if code == 39 else code)
            elif 40 <= code <= 49:
                style = style._replace(background=0 if code == 49 else code)
        return style

    def paint(self, text: str) -> str:
        codes = ";".join(str(code) for code in self if code)
        return f"\x1b[{codes}m{text}\x1b[0m" if codes else text


def _nearest_colour(codes: Iterator[int]) -> int:
    """Read `2;red;green;blue` or `5;number`, and return a colour from 0 to 7."""
    if next(codes, 0) == 2:
        levels = [next(codes, 0) for _ in range(3)]
    elif 16 <= (number := next(codes, 0)) < 232:
        levels = [(number - 16) // size % 6 for size in (36, 6, 1)]
    else:
        return number % 8 if number < 16 else 7
    return sum(bit for bit, level in zip((1, 2, 4), levels, strict=True) if level > max(levels) / 2)


BLANK = (" ", Style())


class Screen:
    """The lines of one stream. Each belongs to the output that first wrote on it."""

    def __init__(self) -> None:
        self.lines: list[list[tuple[str, Style]]] = [[]]
        self.owners: dict[int, int] = {}
        self.row = self.column = 0
        self.style = Style()

    def write(self, text: str, owner: int) -> None:
        for token in TOKEN.finditer(text):
            if token["text"] or token["move"] == "\n":
                self.owners.setdefault(self.row, owner)
            if letters := token["text"]:
                line = self.lines[self.row]
                line += [BLANK] * (self.column - len(line))
                line[self.column : self.column + len(letters)] = [(x, self.style) for x in letters]
                self.column += len(letters)
            elif token["move"]:
                self._obey({"\r": "G", "\n": "E", "\b": "D"}[token["move"]], [1])
            elif token["command"]:
                numbers = re.findall(r"\d{1,3}", token["numbers"]) or [0]
                self._obey(token["command"], [int(number) for number in numbers])

    def _obey(self, command: str, numbers: list[int]) -> None:
        steps, line = numbers[0] or 1, self.lines[self.row]
        if command == "m":
            self.style = self.style.after(numbers)
        elif command in "ABEF":  # up, down, and each of those to the start of the line
            self.row = max(0, self.row + (steps if command in "BE" else -steps))
            self.column = 0 if command in "EF" else self.column
            self.lines += [[] for _ in range(self.row + 1 - len(self.lines))]
        elif command in "CDG":  # right, left, and to a column
            targets = {"C": self.column + steps, "D": self.column - steps, "G": steps - 1}
            self.column = max(0, targets[command])
        elif command in "JK":  # erase after the cursor (0), before it (1), or both (2)
            if numbers[0] != 1:
                del line[self.column :]
                if command == "J":
                    del self.lines[self.row + 1 :]
            if numbers[0] != 0:
                line[: self.column] = [BLANK] * self.column

    def texts(self) -> dict[int, str]:
        """What is left of each output, bar those that are now blank."""
        rows: dict[int, list[str]] = {}
        for row, line in enumerate(self.lines):
            if row in self.owners:
                runs = groupby(line, lambda letter: letter[1])
                text = "".join(style.paint("".join(x for x, _ in run)) for style, run in runs)
                rows.setdefault(self.owners[row], []).append(text.rstrip(" "))
        texts = {owner: "\n".join(lines).rstrip("\n") for owner, lines in rows.items()}
        return {owner: f"{text}\n" for owner, text in texts.items() if text}


def settle(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """One cell's outputs, with each stream replayed and its adjacent pieces joined."""
    texts = {at: "".join(out["text"]) for at, out in enumerate(outputs) if "text" in out}
    for name in ("stdout", "stderr"):
        pieces = {at: text for at, text in texts.items() if outputs[at]["name"] == name}
        whole = "".join(pieces.values())
        if CONTROL.search(whole):
            screen = Screen()
            for at, text in pieces.items():
                screen.write(text, at)
            left = screen.texts()
            tidy = without_timings if "\r" in whole else str
            texts |= {at: tidy(left.get(at, "")) for at in pieces}
    settled: list[NotebookNode] = []
    for at, output in enumerate(outputs):
        if at not in texts:
            settled.append(output)
        elif settled and settled[-1].get("name") == output["name"]:
            settled[-1]["text"] += texts[at]
        elif texts[at]:
            settled.append(v4.new_output("stream", name=output["name"], text=texts[at]))
    return settled
