"""Reads a text's lines in order, and says which of them hold."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, TypeVar

from stepcheck import declarations
from stepcheck.counterexample import Counterexample, describe
from stepcheck.errors import Unreadable
from stepcheck.layout import Row, parse
from stepcheck.reader import Reader
from stepcheck.scope import Scope
from stepcheck.search import Case, Search
from stepcheck.statements import Claim, claim, statements
from stepcheck.worlds import Space, Worlds

Found = TypeVar("Found")


@dataclass(frozen=True)
class Verdict:
    """Whether a line holds and, if it does not, a case in which it fails.

    >>> verdict = Checker().check("(a + b)^2 = a^2 + b^2")
    >>> verdict.holds, verdict.counterexample is None
    (False, False)
    """

    holds: bool
    counterexample: Counterexample | None = None
    # The worlds' IMPLICIT assumption, if the step needed it. A step does not have to cite that one.
    implicit: frozenset[str] = field(default_factory=frozenset)


class Checker:
    r"""Tests lines of TeX, and remembers the symbols that they declare.

    With no `worlds` it checks plain algebra. The `declarations` are `let` and `:=` lines that
    hold for every later line.

    >>> checker = Checker(declarations=["let random X", "let a"])
    >>> checker.check(r"\operatorname{Var}(aX) = a^2 \operatorname{Var}(X)").holds
    True
    """

    def __init__(self, worlds: Worlds | Any = None, declarations: Iterable[str] = ()) -> None:
        self.worlds: Worlds | None = worlds
        self.scope = Scope(lenient=worlds is None)
        self._spaces: dict[Any, Space] = {}
        # What `test` and `without` have found. Copies share it, so an edited page is quick to test.
        self._found: dict[Any, Any] = {}
        # The right side and the conditions of the last line, for a line that continues from it.
        self._last: tuple[Row, list[Row]] | None = None
        self._supply()
        for line in declarations:
            self.read(line)
        self.settle()

    def _supply(self) -> None:
        for symbol in self.worlds.SYMBOLS if self.worlds else ():
            declarations.supply(self.scope, symbol)

    @property
    def assumptions(self) -> list[str]:
        """The names of the assumptions that the worlds know. Plain algebra has none.

        >>> Checker().assumptions
        []
        """
        return list(self.worlds.ASSUMPTIONS) if self.worlds else []

    def copy(self) -> Checker:
        """A checker with the same symbols, whose later declarations do not affect this one.

        >>> page = Checker(declarations=["m := 2n"]).copy()
        >>> page.check("m = n + n").holds
        True
        """
        other = copy.copy(self)
        other.scope = self.scope.copy()
        return other

    def settle(self) -> None:
        """Make the symbols declared so far book-wide.

        A later `:=` for one of them does not replace its meaning. It claims that the two agree.

        >>> checker = Checker()
        >>> checker.read("m := 2n")
        []
        >>> checker.settle()
        >>> checker.check("m := 3n").holds
        False
        """
        self.scope.book_wide = frozenset(self.scope.meanings)
        self._last = None

    def start_passage(self, new_section: bool = False) -> None:
        """Forget the last line, so that the next one cannot continue from it.

        A new section also ends `fix`, and any redefinition of the worlds' data such as `y_i := …`.

        >>> checker = Checker()
        >>> claims = checker.read("a + a = 2a")
        >>> checker.start_passage()
        >>> checker.read("= a + a")
        Traceback (most recent call last):
        stepcheck.errors.Unreadable: there is no line before this one to continue
        """
        self._last = None
        if new_section:
            self.scope.fixed, self.scope.redefined_data = False, {}

    def read(self, tex: str) -> list[Claim]:
        """Record a line's declarations and definitions, and return its claims for `test`.

        >>> len(Checker().read("a + a = 2a = 3a - a"))
        2
        """
        if declarations.declaration(tex):
            scope = self.scope.copy()  # a line that is refused must declare nothing
            declarations.declare(scope, tex, self.worlds.GIVEN if self.worlds else "")
            self.scope = scope
            return []
        claims: list[Claim] = []
        found = statements(parse(tex))
        if not found:
            raise Unreadable("there is nothing here to read")
        for statement in found:
            sides, signs, conditions = statement.sides, statement.signs, statement.conditions
            if not signs:
                raise Unreadable(r"this needs a relation, such as = or \le", sides[0][0].position)
            if not sides[0]:
                if not self._last:
                    raise Unreadable("there is no line before this one to continue")
                sides[0], conditions = self._last[0], self._last[1] + conditions
            self._last = sides[-1], conditions
            for k, sign in enumerate(signs):
                if sign.text != ":=":
                    claims.append(claim(self.scope, sides[k], (sign,), sides[k + 1], conditions))
                elif k == 0:
                    claims += declarations.define(self.scope, sides[0], sign, sides[1])
                else:
                    raise Unreadable("a definition must come first in its line", sign.position)
        return claims

    def skip(self, tex: str) -> None:
        """Pass over a line that cannot be tested. The next may still continue from it.

        >>> checker = Checker()
        >>> checker.skip("z = a + a")
        >>> checker.check("= 2a").holds
        True
        """
        try:
            self._last = statements(parse(tex))[-1].sides[-1], []
        except (Unreadable, IndexError):
            self._last = None

    def check(self, tex: str, assuming: Iterable[str] = ()) -> Verdict:
        r"""Read and test one line under these assumptions. It leaves the checker as it was.

        >>> Checker().check(r"a^2 \ge 0").holds
        True
        """
        claims = self.copy().read(tex)
        if not claims:
            raise Unreadable(r"this claims nothing: it needs a relation, such as = or \le")
        return self.test(claims, assuming)

    def uses(self, tex: str) -> set[str]:
        """The symbols in an expression or statement, and sum, E, Var, Cov and so on.

        Each symbol has one spelling, however it was typed; a sequence has the subscript i.

        >>> sorted(Checker(declarations=["let a, x_i"]).uses("a x_1"))
        ['a', 'x_{i}']
        """
        reader = Reader(self.scope)
        for statement in statements(parse(tex)):
            for side in filter(None, statement.sides):
                reader.expression(side)
        return reader.uses

    def test(self, claims: list[Claim], assuming: Iterable[str], explain: bool = True) -> Verdict:
        """Test the claims that `read` returned. Unless `explain`, seek no simple counterexample.

        >>> checker = Checker()
        >>> checker.test(checker.read("a + a = 2a"), assuming=[]).holds
        True
        """
        return self._once(self._test, tuple(claims), frozenset(assuming), explain)

    def _once(self, find: Callable[..., Found], *arguments: Any) -> Found:
        if (key := (find.__name__, *arguments)) not in self._found:
            self._found[key] = find(*arguments)
        return self._found[key]

    def _test(self, claims: tuple[Claim, ...], holding: frozenset[str], explain: bool) -> Verdict:
        if unknown := sorted(holding - set(self.assumptions)):
            raise Unreadable(f"{unknown[0]} is not an assumption that the worlds know")
        implicit: frozenset[str] = frozenset()
        for one in claims:
            search = Search(one, self.worlds, self._spaces)
            case, used = self._failure(search, holding)
            implicit |= used
            if one.sign == r"\ne":
                if case is None or case.undefined:
                    return Verdict(False, describe(one, case) if case else None)
            elif case is not None:
                if not explain:
                    return Verdict(False)
                simple = (
                    None if case.undefined else search.example(self._set_implicit(holding, used))
                )
                return Verdict(False, describe(one, simple or case), implicit)
        return Verdict(True, None, implicit)

    def _set_implicit(self, holding: frozenset[str], implicit: frozenset[str]) -> frozenset[str]:
        """`holding`, with the worlds' IMPLICIT assumption in it only if `implicit` has it."""
        return holding - {self.worlds.IMPLICIT} | implicit if self.worlds else holding

    def _failure(
        self, search: Search, holding: frozenset[str]
    ) -> tuple[Case | None, frozenset[str]]:
        """A case against the claim, if any, and the implicit assumption, if that was needed."""
        # Try first without the implicit assumption. Imposing it conditions on an event, such as
        # "the x's are not all equal", and the observations are then no longer independent.
        case = search.failure(self._set_implicit(holding, frozenset()))
        implicit = frozenset([search.subject.IMPLICIT] if search.subject else [])
        if case and implicit and (case.undefined or implicit <= holding):
            return search.failure(holding | implicit), implicit
        return case, frozenset()

    def without(
        self, claims: list[Claim], assuming: Iterable[str], dropped: str
    ) -> Counterexample | None:
        r"""A case in which true claims fail once `dropped` goes, or None if they still hold.

        >>> from slr import worlds
        >>> checker = Checker(worlds)
        >>> checker.without(checker.read("E[u_i] = 0"), ["SLR.4"], "SLR.4").right
        '0'
        """
        return self._once(self._without, tuple(claims), frozenset(assuming) - {dropped}, dropped)

    def _without(
        self, claims: tuple[Claim, ...], holding: frozenset[str], dropped: str
    ) -> Counterexample | None:
        searches = [Search(one, self.worlds, self._spaces) for one in claims if one.sign != r"\ne"]
        for search in searches:
            if not search.subject:
                continue
            implicit = self._failure(search, holding | {dropped})[1] - {dropped}
            remaining = self._set_implicit(holding, implicit)
            if case := search.example(remaining, dropped) or search.failure(remaining):
                return describe(search.claim, case)
        return None

    def missing(self, claims: list[Claim], assuming: Iterable[str]) -> list[str] | None:
        """The fewest further assumptions under which false claims would hold, if any will do.

        >>> from slr import worlds
        >>> checker = Checker(worlds)
        >>> checker.missing(checker.read("E[u_i] = 0"), assuming=[])
        ['SLR.4']
        """
        holding = frozenset(assuming)
        others = [name for name in self.assumptions if name not in holding]
        if not self.test(claims, self.assumptions, explain=False).holds:
            return None
        for count in range(1, len(others) + 1):
            for extra in combinations(others, count):
                if self.test(claims, holding.union(extra), explain=False).holds:
                    return list(extra)
        return None
