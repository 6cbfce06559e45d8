"""The book's own checker, and a short way to ask it about a few lines."""

from functools import cache
from pathlib import Path

from chalkbook.content.derivations.blocks import Block, derivation_steps
from chalkbook.content.derivations.citations import Results
from chalkbook.content.derivations.sources import Sources
from chalkbook.content.derivations.verdicts import judge_page

ROOT = Path(__file__).parents[2]


@cache
def book():
    return Sources(ROOT)


def problem(text, checker=None):
    """What the build would say of a derivation whose lines are parted by ' ;; '.

    A line that ends in ' @ 24' cites SLR.2 and SLR.4.
    """
    lines = []
    for line in text.split(" ;; "):
        tex, _, numbers = line.partition(" @ ")
        lines.append(f"{tex} % why [{', '.join(f'SLR.{k}' for k in numbers)}]")
    blocks = [Block("derivation", derivation_steps(lines, 1))]
    verdicts = judge_page(checker or book().checker, Results({}).tasks(blocks, strict=True))
    return "\n".join(verdict["problem"] for verdict in verdicts).strip()


def cases(text):
    return [line for line in text.strip().splitlines() if line]
