"""Reads a text's lines in order, and says which of them hold."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from stepcheck.arithmetic.balls import precision
from stepcheck.errors import CannotTell, OutOfDomain, Unreadable
from stepcheck.operators.sums import OverIndex, bare
from stepcheck.operators.symbols import Dependent
from stepcheck.reading import declarations, definitions
from stepcheck.reading.assumptions import assumed
from stepcheck.reading.reader import Reader
from stepcheck.reading.scope import Scope
from stepcheck.reading.statements import Claim, claim
from stepcheck.search.counterexample import Counterexample
from stepcheck.search.examples import example
from stepcheck.search.judging import Finding, judged
from stepcheck.tex.layout import Row
from stepcheck.tex.parser import parse
from stepcheck.tex.sentences import statements
from stepcheck.worlds import Worlds

Found = TypeVar("Found")
# The right side and the conditions of a line, for a line that continues from it.
Last = tuple[Row, tuple[Row, ...]] | None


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
    simulated: bool = False  # whether it was tested by simulation, and not exactly
    taken: tuple[tuple[str, str], ...] = ()  # each undeclared letter, and how it was read


class Checker:
    r"""Tests lines of TeX, and remembers the symbols that they declare.

    With no `worlds` it checks plain algebra. The `declarations` are `let` and `:=` lines that
    hold for every later line. A line holds, is false, or raises `Unreadable` or its subclass
    `CannotTell`.

    >>> checker = Checker(declarations=["let random X", "let a"])
    >>> checker.check(r"\operatorname{Var}(aX) = a^2 \operatorname{Var}(X)").holds
    True
    """

    def __init__(self, worlds: Worlds | Any = None, declarations: Iterable[str] = ()) -> None:
        self.worlds: Worlds | None = worlds
        self.scope = Scope(lenient=worlds is None)
        self.stated: dict[str, str] = {}  # the assumptions that an author has put in TeX
        # Copies share these two caches, so an edited page is quick to test. For the same reason a
        # scope is replaced, and never changed: it is part of the key under which a line is read.
        self._spaces: dict[Any, Any] = {}
        self._found: dict[Any, Any] = {}
        self._last: Last = None
        self._supply()
        for line in declarations:
            self.read(line)
        self.settle()

    def _supply(self) -> None:
        for symbol in self.worlds.SYMBOLS if self.worlds else ():
            declarations.supply(self.scope, symbol)

    @property
    def assumptions(self) -> list[str]:
        """The names of the assumptions that the worlds know, then those given to `assume`.

        >>> Checker().assumptions
        []
        """
        return [*(self.worlds.ASSUMPTIONS if self.worlds else ()), *self.stated]

    def assume(self, name: str, tex: str) -> None:
        r"""State an assumption in TeX. Its symbols have the meanings of the step that cites it.

        >>> checker = Checker(declarations=["let random X, U"])
        >>> checker.assume("A1", r"E[U \mid X] = 0")
        >>> checker.check("E[XU] = 0").holds, checker.check("E[XU] = 0", assuming=["A1"]).holds
        (False, True)
        """
        if name not in getattr(self.worlds, "ASSUMPTIONS", ()):
            self.stated = self.stated | {name: tex}

    def usable(self, claims: list[Claim]) -> list[str]:
        """The `assumptions`, less any whose TeX cannot be read or imposed at this point.

        >>> checker = Checker()
        >>> checker.assume("A1", r"\\text{The sample is large}")
        >>> checker.usable(checker.read("a = a"))
        []
        """
        names = self.assumptions
        for name in self.stated:
            try:
                self._under_stated(claims, frozenset([name]))
            except Unreadable:
                names.remove(name)
        return names

    def copy(self) -> Checker:
        """A checker with the same symbols, whose later declarations do not affect this one.

        >>> page = Checker(declarations=["m := 2n"]).copy()
        >>> page.check("m = n + n").holds
        True
        """
        return copy.copy(self)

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
        self.scope = replace(self.scope, book_wide=frozenset(self.scope.meanings))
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
        if new_section and (self.scope.fixed or self.scope.redefined_data):
            self.scope = self._once(_next_section, self.scope)

    def before_heading(self) -> Checker | None:
        """A copy in which the `fix` and redefinitions that a new section ended are still in force.

        >>> Checker().before_heading() is None
        True
        """
        if not (ended := self.scope.ended):
            return None
        other = self.copy()
        other.scope = replace(self.scope, fixed=ended.fixed, redefined_data=ended.redefined_data)
        return other

    def read(self, tex: str) -> list[Claim]:
        """Record a line's declarations and definitions, and return its claims for `test`.

        >>> len(Checker().read("a + a = 2a = 3a - a"))
        2
        """
        given = self.worlds.GIVEN if self.worlds else ""
        claims, self.scope, self._last = self._once(_read, self.scope, self._last, tex, given)
        return list(claims)

    def skip(self, tex: str) -> None:
        """Pass over a line that cannot be tested. The next may still continue from it.

        >>> checker = Checker()
        >>> checker.skip("z = a + a")
        >>> checker.check("= 2a").holds
        True
        """
        try:
            self._last = statements(parse(tex))[-1].sides[-1], ()
        except (Unreadable, IndexError):
            self._last = None

    def check(self, tex: str, assuming: Iterable[str] = ()) -> Verdict:
        r"""Read and test one line under these assumptions. It leaves the checker as it was.

        >>> Checker().check(r"a^2 \ge 0").holds
        True
        """
        checker = self.copy()
        claims = checker.read(tex)
        if not claims:
            raise Unreadable(r"this claims nothing: it needs a relation, such as = or \le")
        return checker.test(claims, assuming)

    def uses(self, tex: str) -> set[str]:
        """The symbols in an expression or statement, and sum, E, Var, Cov and so on.

        Each symbol has one spelling, however it was typed; a sequence has the subscript i.

        >>> sorted(Checker(declarations=["let a, x_i"]).uses("a x_1"))
        ['a', 'x_{i}']
        """
        reader = Reader(self.scope.copy())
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
        holding = frozenset(assuming)
        if unknown := sorted(holding - set(self.assumptions)):
            raise Unreadable(f"{unknown[0]} is not an assumption that the worlds know")
        modelled = self._under_stated(claims, holding)
        return self._once(self._test, modelled, holding.difference(self.stated), explain)

    def _once(self, find: Callable[..., Found], *arguments: Any) -> Found:
        if (key := (find.__name__, *arguments)) not in self._found:
            with precision():
                self._found[key] = find(*arguments)
        return self._found[key]

    def _under_stated(self, claims: list[Claim], holding: frozenset[str]) -> tuple[Claim, ...]:
        texts = [tex for name, tex in self.stated.items() if name in holding]
        try:
            return tuple(assumed(self.scope.copy(), c, texts) if texts else c for c in claims)
        except Unreadable as error:
            names = " or ".join(name for name in self.stated if name in holding)
            raise CannotTell(f"in {names}, {error.message}") from None

    def _test(self, claims: tuple[Claim, ...], holding: frozenset[str], explain: bool) -> Verdict:
        verdict = Verdict(True, taken=tuple(dict(pair for c in claims for pair in c.taken).items()))
        for one in claims:
            finding, used = self._finding(one, holding)
            simulated = verdict.simulated or finding.simulated
            verdict = replace(verdict, implicit=verdict.implicit | used, simulated=simulated)
            granted = self._set_implicit(holding, used)
            if isinstance(finding.undefined, OutOfDomain) and not finding.outline.subject:
                where = (
                    example(finding, self._spaces, granted)
                    .givens_sentence()
                    .replace("Take", " at", 1)
                )
                advice = " Declare the range of each symbol, with let … with" * bool(where)
                raise CannotTell(f"this {finding.undefined}{where}{advice}")
            if one.sign == r"\ne" and not finding.failed:
                return replace(verdict, holds=False)
            if finding.failed and (one.sign != r"\ne" or finding.undefined):
                shown = example(finding, self._spaces, granted) if explain else None
                return replace(verdict, holds=False, counterexample=shown)
        return verdict

    def _set_implicit(self, holding: frozenset[str], implicit: frozenset[str]) -> frozenset[str]:
        """`holding`, with the worlds' IMPLICIT assumption in it only if `implicit` has it."""
        return holding - {self.worlds.IMPLICIT} | implicit if self.worlds else holding

    def _finding(self, one: Claim, holding: frozenset[str]) -> tuple[Finding, frozenset[str]]:
        """What the tests found, and the implicit assumption, if that was needed."""
        # Try first without the implicit assumption. Imposing it conditions on an event, such as
        # "the x's are not all equal", and the observations are then no longer independent.
        finding = self._once(self._judged, one, self._set_implicit(holding, frozenset()))
        subject = finding.outline.subject
        implicit = frozenset([subject.IMPLICIT] if subject else [])
        if finding.failed and implicit and (finding.undefined or implicit <= holding):
            return self._once(self._judged, one, holding | implicit), implicit
        return finding, frozenset()

    def _judged(self, one: Claim, holding: frozenset[str]) -> Finding:
        """No finite world has normal errors, so they are put in only if the claim needs them."""
        worlds: Any = self.worlds
        if getattr(worlds, "NORMAL", None) not in holding:
            return judged(one, worlds, self._spaces, holding)
        holding = holding - {worlds.NORMAL} | {*worlds.NORMAL_IMPLIES}
        try:
            finding = judged(one, worlds, self._spaces, holding)
            # Any one sample can occur with normal errors, so only a moment can be saved by them.
            is_final = finding.undefined or not (finding.outline.means or finding.reason)
            if is_final or not finding.failed or not finding.outline.subject:
                return finding
        except CannotTell:
            pass
        if any(isinstance(node, Dependent) for node in one.nodes):
            raise CannotTell("a `let random` symbol cannot be tested together with normal errors")
        model = self._once(self._normal_model, tuple(worlds.normal_model(holding)))
        finding = judged(one.substituted(model.redefined_data), worlds, self._spaces, holding)
        terms = {
            node
            for node in one.nodes
            if bare(node) in model.redefined_data and node is not bare(node)
        }
        is_joint = len(terms) > 1 or any(isinstance(node, OverIndex) for node in one.nodes)
        if is_joint and not finding.failed and worlds.INDEPENDENT not in holding:
            raise CannotTell(f"without {worlds.INDEPENDENT}, the errors need not be jointly normal")
        return finding

    def _normal_model(self, lines: tuple[str, ...]) -> Scope:
        return Checker(self.worlds, lines).scope

    def without(
        self, claims: list[Claim], assuming: Iterable[str], dropped: str
    ) -> Counterexample | None:
        r"""A case in which true claims fail once `dropped` goes, or None if they still hold.

        >>> from slr import worlds
        >>> checker = Checker(worlds)
        >>> checker.without(checker.read("E[u_i] = 0"), ["SLR.4"], "SLR.4").right
        '0'
        """
        holding = frozenset(assuming) - {dropped}
        modelled = self._under_stated(claims, holding)
        return self._once(self._without, modelled, holding.difference(self.stated), dropped)

    def _without(
        self, claims: tuple[Claim, ...], holding: frozenset[str], dropped: str
    ) -> Counterexample | None:
        is_stated = dropped in self.stated
        for one in (each for each in claims if each.sign != r"\ne"):
            implicit = self._finding(one, holding if is_stated else holding | {dropped})[1]
            remaining = self._set_implicit(holding, implicit - {dropped})
            finding = self._once(self._judged, one, remaining)
            if finding.failed:
                return example(finding, self._spaces, remaining, "" if is_stated else dropped)
        return None

    def missing(self, claims: list[Claim], assuming: Iterable[str]) -> list[str] | None:
        """Further assumptions under which false claims would hold, with none to spare, if any.

        >>> from slr import worlds
        >>> checker = Checker(worlds)
        >>> checker.missing(checker.read("E[u_i] = 0"), assuming=[])
        ['SLR.4']
        """

        def suffice(names: Iterable[str]) -> bool:
            try:
                return self.test(claims, holding.union(names), explain=False).holds
            except Unreadable:
                return False

        holding = frozenset(assuming)
        others = [name for name in self.usable(claims) if name not in holding]
        if not suffice(others):
            return None
        needed = list(others)
        for name in reversed(others):
            if suffice(set(needed) - {name}):
                needed.remove(name)
        return needed


def _next_section(scope: Scope) -> Scope:
    return replace(scope, fixed=False, redefined_data={}, ended=scope)


def _read(before: Scope, last: Last, tex: str, given: str) -> tuple[list[Claim], Scope, Last]:
    """A line's claims, and the scope and the last line after it. A refused line changes nothing."""
    scope, claims = before.copy(), []
    if declarations.declaration(tex):
        declarations.declare(scope, tex, given)
        return [], scope, last
    found = statements(parse(tex))
    if not found:
        raise Unreadable("there is nothing here to read")
    for statement in found:
        sides, signs, conditions = statement.sides, statement.signs, statement.conditions
        if not signs:
            raise Unreadable(r"this needs a relation, such as = or \le", sides[0][0].position)
        if not sides[0]:
            if not last:
                raise Unreadable("there is no line before this one to continue")
            sides[0], conditions = last[0], [*last[1], *conditions]
        last = sides[-1], tuple(conditions)
        for k, sign in enumerate(signs):
            if sign.text != ":=":
                claims.append(claim(scope, sides[k], sign, sides[k + 1], conditions))
            elif k == 0:
                claims += definitions.define(scope, sides[0], sign, sides[1])
            else:
                raise Unreadable("a definition must come first in its line", sign.position)
    return claims, before if vars(scope) == vars(before) else scope, last
