"""Looking through worlds for a case in which a claim is false."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from math import prod
from typing import Any

from stepcheck import draws
from stepcheck.errors import Undefined, Unreadable
from stepcheck.evaluate import Evaluator
from stepcheck.statements import Claim
from stepcheck.tree import EACH, SIZE, Node, make
from stepcheck.worlds import NOISE, Auxiliary, PlainWorld, Space, World, Worlds

MOST_OUTCOMES = 8000
NOT_SMOOTH = {"root", "absolute", "largest"}


@dataclass(frozen=True)
class Case:
    """A world, draw, set of indices and outcome at which a claim is false or has no value."""

    evaluator: Evaluator
    indices: dict[str, int]
    outcome: int
    undefined: str = ""


class Search:
    """The search for a counterexample to one claim. `spaces` is a cache that searches share."""

    def __init__(self, claim: Claim, subject: Worlds | None, spaces: dict[Any, Space]) -> None:
        self.claim, self.spaces = claim, spaces
        self.ops = {node.op for node in claim.nodes}
        self.subject = subject if "data" in self.ops else None
        self.plain, self.tested = subject is None, False
        means = [node for node in claim.nodes if node.op == "mean"]
        given = make("whole", make("data", subject.GIVEN, EACH)) if subject else None
        # If X and Y take irregular values, X + Y determines both, and conditioning on it is
        # trivial. Such a claim needs values for which different pairs have the same sum.
        needs_ties = not all(_is_symbol(part, subject) for mean in means for part in mean.args[1:])
        # A false identity fails at almost every point, so a few draws find it out. An inequality,
        # or a claim with a root, absolute value or maximum, may fail only in a small region.
        self.needs_edge_cases = (
            claim.sign not in ("=", r"\ne") or bool(self.ops & NOT_SMOOTH) or needs_ties
        )
        if claim.fixed or not means:
            self.reach = "fixed" if means else "sample"
        else:
            self.reach = "given" if all(given in mean.args[1:] for mean in means) else "whole"

    def failure(self, holding: frozenset[str]) -> Case | None:
        """A case against the claim in the worlds where just these assumptions hold."""
        subject, self.tested = self.subject, False
        worlds = subject.worlds(holding, self.reach) if subject else map(PlainWorld, (3, 4, 5))
        count = 8 if any("integer" in (n.op, *n.args[:1]) for n in self.claim.nodes) else 2
        count = (
            (12 if subject or self.reach != "sample" else 50) if self.needs_edge_cases else count
        )
        case = self._first(worlds, count, strict=True)
        if case is None:
            case = self._first(self._edge_cases(holding), count // 2, strict=False, skewed=True)
        if case is None and not self.tested:
            raise Unreadable("no case small enough to test meets this statement's conditions")
        return case

    def _edge_cases(self, holding: frozenset[str]) -> Iterator[World]:
        """Further worlds, at extreme scales and sizes, for a claim that has passed so far."""
        if self.needs_edge_cases or not self.tested:
            if self.subject:
                yield from self.subject.extremes(holding, self.reach)
            else:
                yield from map(PlainWorld, (2 if self.plain else 3, 6, 30))
        nodes = self.claim.nodes
        if not self.subject and SIZE in nodes and not any(node.indices for node in nodes):
            yield from map(PlainWorld, (7, 12, 101, 10**6))  # with no sequence, a large n is cheap

    def example(self, holding: frozenset[str], dropped: str | None = None) -> Case | None:
        """A case that can be followed by hand, with as few assumptions broken as possible."""
        if not self.subject:
            sizes = (2, 3) if self.plain or self.claim.sign == "=" else (3,)
            return self._first(map(PlainWorld, sizes), 12, strict=False, simple=True)
        implicit = self.subject.IMPLICIT
        # Where x is random, imposing the implicit assumption makes the observations dependent.
        always = {implicit} - holding if self.reach == "whole" else set()
        always |= {dropped} if dropped else set()
        others = [a for a in self.subject.ASSUMPTIONS if a not in holding | always]
        for count in range(len(others) + 1):
            for extra in combinations(others, count):
                worlds = self.subject.examples(frozenset({*always, *extra}), self.reach)
                # With two observations, an inequality can fail for that reason alone.
                worlds = (world for world in worlds if world.n > 2 or self.claim.sign == "=")
                if case := self._first(worlds, 4, strict=dropped == implicit, simple=True):
                    return case
        return None

    def _first(
        self,
        worlds: Iterable[World],
        count: int,
        strict: bool,
        simple: bool = False,
        skewed: bool = False,
    ) -> Case | None:
        """The first case against the claim, trying up to `count` draws in each world.

        Unless `strict`, cases in which the claim has no value are passed over.
        """
        drawn = any(node.drawn for node in (self.claim.relation, *self.claim.conditions))
        for world in worlds:
            if not (space := self._space(world, simple, skewed)):
                continue
            # A draw in a large world is slow, so such a world gets only two.
            for draw in range(1 if not drawn else count if world.n < 10 else 2):
                try:
                    for case in self._cases(Evaluator(space, draw)):
                        edge = draw >= draws.ORDINARY and case.undefined == "divides by zero"
                        if not case.undefined or (strict and not edge):
                            return case
                except Unreadable:
                    if strict and not simple:
                        raise
        return None

    def _cases(self, evaluator: Evaluator) -> Iterator[Case]:
        claim = self.claim
        for indices in evaluator.every(claim.indices):
            try:
                masks = [evaluator.value(test, indices) for test in claim.conditions]
                if not all(any(mask) for mask in masks):
                    continue
                holds = evaluator.value(claim.relation, indices)
            except Undefined as error:
                yield Case(evaluator, indices, 0, str(error))
                continue
            self.tested = True
            if claim.sign == r"\ne":
                holds = [not differs for differs in holds]
            if not all(holds):
                for k in range(max(map(len, [holds, *masks]))):
                    if not holds[k % len(holds)] and all(mask[k % len(mask)] for mask in masks):
                        yield Case(evaluator, indices, k)

    def _space(self, world: World, simple: bool, skewed: bool) -> Space | None:
        """The world, extended for the claim's random symbols; None if that would be too large."""
        extra: list[Auxiliary] = []
        if "random" in self.ops:
            states = 3 if simple else max(4, 160 // len(world.samples))
            extra.append(Auxiliary(NOISE, NOISE, states))
        for node in self.claim.nodes:
            if node.op in ("independent", "iid"):
                name = node.args[0]
                for place in [(i + 1,) for i in range(world.n)] if node.indices else [()]:
                    law = f"iid {len(place) and name}" if node.op == "iid" else f"{name} {place}"
                    extra.append(Auxiliary((name, *place), law, 2 if place or simple else 3))
        if prod(each.states for each in extra) * len(world.samples) > MOST_OUTCOMES:
            return None
        extra.sort(key=repr)
        key = (world.name, simple, skewed and bool(extra), *extra)
        if key not in self.spaces:
            self.spaces[key] = Space(world, extra, simple, skewed)
        return self.spaces[key]


def _is_symbol(node: Node, subject: Worlds | None) -> bool:
    """Whether a node is one random symbol or the subject's GIVEN, and not a function of them."""
    if node.op in ("at", "whole"):
        return _is_symbol(node.args[-1], subject)
    if node.op == "data" and subject:
        return node.args[0] == subject.GIVEN
    return node.op in ("random", "independent", "iid")
