"""Values for free symbols. Each depends only on the draw's seed and on the symbol."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from hashlib import blake2b
from typing import Any

Key = tuple[Any, ...]  # a symbol's name, then whatever tells its numbers apart, such as an index
SCALES = [Fraction(1), Fraction(1, 30), Fraction(40), Fraction(1, 10**8), Fraction(10**8)]
HALF = Fraction(1, 2)


class Style(Enum):
    """The kind of numbers that a draw gives."""

    ORDINARY = "irregular numbers of moderate size, so that nothing cancels by luck"
    WIDE = "irregular numbers that are huge, tiny, or near the statement's own"
    TIED = "a few small numbers and the statement's own, so that many are equal"
    GRID = "consecutive whole numbers, so that different samples have the same sum"
    ZERO = "zero"
    SIMPLE = "1, 2 and 3, for a counterexample"
    SIGNED = "the same, with zero, a half and negative numbers"


@dataclass(frozen=True)
class Draw:
    """One choice of all the free numbers in a statement.

    `landmarks` are the statement's own numbers. `pinned` numbers override the draw. `chosen`
    records every number that was asked for, so that a search can vary them one at a time.
    """

    seed: str
    style: Style = Style.ORDINARY
    landmarks: tuple[Fraction, ...] = ()
    pinned: Mapping[Key, Fraction | int] = field(default_factory=dict, compare=False)
    chosen: dict[Key, Fraction | int] = field(default_factory=dict, compare=False)

    @property
    def generic(self) -> bool:
        """Whether a false identity would almost surely fail at this draw."""
        return self.style in (Style.ORDINARY, Style.WIDE) and not self.pinned

    @property
    def simple(self) -> bool:
        return self.style in (Style.SIMPLE, Style.SIGNED)

    def with_numbers(self, pinned: Mapping[Key, Fraction | int]) -> Draw:
        return replace(self, pinned=pinned, chosen={})

    def pick(self, options: Sequence[Any], *about: object) -> Any:
        """A pseudo-random choice that is the same on every machine."""
        digest = blake2b(repr((self.seed, about)).encode(), digest_size=6).digest()
        return options[int.from_bytes(digest) % len(options)]

    def number(self, key: Key, attempt: int = 0, near: Sequence[Fraction] = ()) -> Fraction:
        """A real number. Each further `attempt` gives another, perhaps close to one of `near`."""
        value = self.pinned.get(key)
        self.chosen[key] = value = self._number(key, attempt, near) if value is None else value
        return Fraction(value)

    def _number(self, key: Key, attempt: int, near: Sequence[Fraction]) -> Fraction | int:
        style, marks = self.style, [*near, *self.landmarks]
        if style is Style.SIMPLE and attempt < 2:
            return self.pick([1, 2, 3], key, attempt)
        if self.simple and attempt < 60:
            return self.pick([1, 2, 3, 0, -1, -2, HALF, *marks], key, attempt)
        if style is Style.ZERO and not attempt:
            return 0
        if style is Style.GRID and attempt < 20:
            return self.pick([0, 1, 1, 2], key, attempt)
        if style is Style.TIED and attempt < 20:
            if len(key) > 1 and not self.pick(range(6), key[0], attempt, "all zero"):
                return 0
            return self.pick([-1, 0, 1, 1, 2, HALF, *marks], key, attempt)
        symbol = (key[0], attempt)
        size = Fraction(self.pick(range(30, 4000), key, attempt), 1009)
        # All of a sequence may have one sign, or a constraint such as a_i > 0 would seldom be met.
        size *= self.pick(self.pick([[1], [-1], [1, -1], [1, -1]], symbol), key, attempt, "sign")
        if near and attempt > 8 and attempt % 2:
            start, end = self.pick(near, symbol, "start"), self.pick(near, symbol, "end")
            return start + (end - start) * abs(size) / 4 if end != start else start + size
        if style is not Style.WIDE and attempt < 40:
            return size / 4 ** (attempt % 3)
        # The terms of a sequence share one scale, or each has its own.
        owner = self.pick([symbol, symbol, (key, attempt)], symbol, "owner")
        scale = self.pick(SCALES, owner, "scale")
        if marks and self.pick([True, False], owner, "near"):
            return self.pick(marks, owner, "mark") + size * min(scale, 1)
        return size * scale

    def whole(self, key: Key, options: Sequence[int], attempt: int = 0) -> int:
        value = self.pinned.get(key)
        self.chosen[key] = value = self.pick(options, key, attempt) if value is None else int(value)
        return value

    def level(self, key: Key, state: int) -> Fraction:
        """One of the values that a random variable takes."""
        key = (*key, "value", state)
        if key not in self.pinned and self.style is Style.GRID:
            return Fraction(state - self.pick([0, 1], "lowest"))
        if key not in self.pinned and self.simple:
            start = self.pick([0, 1] if self.style is Style.SIMPLE else [-1, -2, 0], key[:-1])
            return Fraction(start + (state + self.pick(range(3), key[:-1], "turn")) % 4)
        return self.number(key)
