"""Real steps, mangled at random: each gets a verdict or a refusal, and nothing else happens."""

import re
import signal
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random

import pytest

from chalkbook.content.derivations.verdicts import READ
from stepcheck import Checker, Unreadable
from support.steps import book, cases

pytestmark = pytest.mark.slow

TOKEN = re.compile(r"\s*(?:\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|[a-z]{3,}|:=|\S)")
OPENING, CLOSING = ("(", "[", "{", r"\{"), (")", "]", "}", r"\}")
HANG = 60  # seconds of CPU time, far more than any step takes


class Hang(BaseException):
    """Not an Exception, so that no handler in the checker can swallow it."""


@contextmanager
def alarm(seconds):
    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return

    def ring(*_):
        raise Hang(f"no answer after {seconds} s")

    before = signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@cache
def book_steps():
    """For each line: a checker that stands just before it, the line, and what it may assume."""
    found = []
    for page in book().pages:
        checker = book().checker_for(page)
        for task in book().tasks(page):
            if not task.continues:
                checker.start_passage(new_section=task.kind == "heading")
            if task.kind == "untestable":
                checker.skip(task.tex)
            elif task.kind in READ:
                holding = {*task.cited, *task.inherited} & set(checker.assumptions)
                found.append((checker.copy(), [task.tex], holding))
                checker.read(task.tex)
    return found


@cache
def course_steps():
    """The same, but a declaration comes with the lines that use it."""
    found = []
    for case in cases(Path(__file__).with_name("course.txt").read_text(encoding="utf-8")):
        if not case.startswith("#"):
            checker, lines = Checker(), case.partition(" ~~ ")[0].split(" ;; ")
            for k, line in enumerate(lines):
                found.append((checker.copy(), lines[k:], set()))
                checker.read(line)
    return found


def piece(rng, tokens):
    """A token, a short run of them, or a bracket with all that it holds."""
    start = rng.randrange(len(tokens))
    end, depth = start + 1, tokens[start].strip() in OPENING
    while depth and end < len(tokens):
        depth += (tokens[end].strip() in OPENING) - (tokens[end].strip() in CLOSING)
        end += 1
    return slice(start, rng.choice([start + 1, start + rng.randint(2, 4), end, end, end]))


def mangled(rng, tex, other):
    tokens, donor = TOKEN.findall(tex), TOKEN.findall(other)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        here, there = piece(rng, tokens), piece(rng, tokens)
        match rng.choice(["delete", "repeat", "swap", "insert", "replace", "bracket"]):
            case "delete":
                tokens[here] = [""]
            case "repeat":
                tokens[here] *= rng.choice([2, 2, 3, 40])
            case "swap":
                first, last = sorted([here, there])
                tokens[last], tokens[first] = tokens[first], tokens[last]
            case "insert":
                tokens[here.start : here.start] = donor[piece(rng, donor)]
            case "replace":
                tokens[here] = donor[piece(rng, donor)]
            case "bracket":
                left, right = rng.choice([*zip(OPENING, CLOSING, strict=True), "||", ("^{", "}")])
                tokens[here] = [left, *tokens[here], right]
    # A command must not run into a letter that now follows it.
    return "".join(token + " " * bool(re.search(r"\\[a-zA-Z]+$", token)) for token in tokens)


def trials(steps, seed):
    rng = Random(seed)
    while True:
        checker, (first, *rest), holding = rng.choice(steps)
        other = rng.choice(rng.choice([steps, course_steps()]))[1][0]
        yield checker.copy(), [mangled(rng, first, other), *rest], holding


def outcome(checker, lines, holding):
    for tex in lines:
        try:
            verdict = checker.test(checker.read(tex), holding)
        except Unreadable as error:
            assert error.message
            assert 0 <= error.position <= len(tex), error.message
            return "refused"
        if not verdict.holds:
            assert verdict.counterexample is None or verdict.counterexample.text()
            return "false"
    return "holds"


@pytest.mark.parametrize(("steps", "count"), [(book_steps, 300), (course_steps, 300)])
def test_a_mangled_step_gets_a_verdict_or_a_refusal_with_its_place(steps, count):
    tally, source = Counter(), trials(steps(), seed=0)
    for _ in range(count):
        checker, lines, holding = next(source)
        try:
            with alarm(HANG):
                tally[outcome(checker, lines, holding)] += 1
        except (Exception, Hang) as error:
            raise AssertionError(f"{' ;; '.join(lines)}, assuming {sorted(holding)}") from error
    assert min(tally[each] for each in ("refused", "false", "holds")) >= 10, tally
