"""Hunting for the corner in which an inequality fails, by varying its free numbers.

An expression changes its behaviour where one of its parts is zero: that is where it has a kink, a
pole or a peak. So each number is moved along a line, to find those zeros. Then all are moved at
once, downhill, to make the gap between the two sides as small as it will go (Powell's method).
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from stepcheck.cases.draws import Key
from stepcheck.errors import CannotTell

Point = dict[Key, Fraction | int]
# The gap by which the claim holds, then the value of each of its parts. Empty if it has no value.
Heights = list[Fraction]
NEAR = Fraction(1, 10**9)
# The values that each number is moved through, with either sign if it is real.
SCALES = [Fraction(10) ** (sign * power) for power in (2, 4, 9, 30, 250) for sign in (-1, 1)]
RUNGS = [*map(Fraction, ("1", "2", "1/2", "3", "1/10", "5", "10", "3/2", "30")), *SCALES]
WHOLE_RUNGS = [*range(13), -1, -2, -3, -7, 16, 25, 41, 60, 100, 200, 500, 1000, 10**6]
WHOLE_RUNGS += [10**9 + 1, 10**30, 10**250]


def tidy(x: Fraction) -> Fraction:
    """A nearby fraction, if this one is too long to compute with."""
    if x.denominator.bit_length() + x.numerator.bit_length() < 300:
        return x
    return x.limit_denominator(10**30 * max(1, int(1 / abs(x))) if x else 1)


class Corners:
    """`probe` evaluates the claim at a point. It raises an exception to end the search."""

    def __init__(
        self,
        probe: Callable[[Point], Heights],
        start: Point,
        marks: Sequence[Fraction],
        strict: bool,
    ) -> None:
        self.probe, self.start, self.marks, self.strict = probe, start, marks, strict
        # Whole numbers first, then plain symbols, then the terms of sequences.
        self.keys = sorted(start, key=lambda key: (not isinstance(start[key], int), len(key)))
        self.seen: list[tuple[Heights, Point]] = []

    def at(self, point: Point) -> Heights:
        if heights := self.probe(point):
            self.seen.append((heights, point))
        return heights

    def search(self, rungs: int = len(RUNGS)) -> Iterator[None]:
        """Yields after each stage, so that several searches can take turns."""
        self.at(self.start)
        for key in self.keys:
            self.at({**self.start, key: self.start[key] * (0 if self.strict else 1000)})
        yield
        for key in self.keys:
            self._line(self.start, key, [Fraction(0)])
        yield
        for key in self.keys[:3]:
            self._line(self.start, key, self._ladder(key, rungs))
        yield
        if rungs == len(RUNGS):
            yield from self._downhill()
        for key in self.keys[3:]:
            self._line(self.start, key, self._ladder(key, rungs))

    def _downhill(self) -> Iterator[None]:
        # The gap, and then each part that has never changed its sign, is pushed towards zero.
        for part in range(len(self.seen[0][0]) if self.seen else 0):
            values = [heights[part] for heights, _ in self.seen]
            sign = 1 if min(values) >= 0 else -1 if max(values) <= 0 else 0
            if sign and len(set(values)) > 1:
                best = min(self.seen, key=lambda each: sign * each[0][part])[1]
                for start, frozen in ((self.start, 1), (self.start, 0), (best, 0))[
                    : 2 if part else 3
                ]:
                    self._descend(start, part, sign, frozen)
                    yield

    def _ladder(self, key: Key, rungs: int) -> list[Fraction]:
        if isinstance(self.start[key], int):
            near = [int(mark) + step for mark in self.marks for step in (-1, 0, 1, 2)]
            return list(map(Fraction, dict.fromkeys(WHOLE_RUNGS[: 2 * rungs] + near)))
        ties = [Fraction(self.start[other]) for other in self.keys[:4] if other != key]
        ladder = [sign * rung for rung in RUNGS[:rungs] for sign in (1, -1)] + ties
        for mark in (Fraction(1), Fraction(-1), *self.marks, *ties) if rungs == len(RUNGS) else ():
            ladder += [mark * (1 - NEAR), mark * (1 + NEAR), mark + 1, mark + Fraction(1, 30)]
        return list(dict.fromkeys([Fraction(0), *self.marks, *ladder]))

    def _line(self, point: Point, key: Key, places: list[Fraction]) -> None:
        """Try these values of one number, and then each zero of a part that they point to."""
        is_whole = isinstance(point[key], int)
        found: dict[Fraction, Heights] = {}

        def at(x: Fraction) -> Heights:
            x = Fraction(round(x)) if is_whole else tidy(x)
            if x not in found:
                found[x] = self.at({**point, key: int(x) if is_whole else x})
            return found[x]

        line = [(x, heights) for x in (Fraction(point[key]), *places) if (heights := at(x))]
        line = sorted(dict(line).items())
        for part in range(1, len(line[0][1]) if line else 0):
            crossings = [
                (a, b, p[part], q[part])
                for (a, p), (b, q) in pairwise(line)
                if p[part] * q[part] < 0 or (len(places) == 1 and p[part] != q[part])
            ]
            for a, b, p, q in sorted(crossings, key=lambda each: abs(each[0]))[:3]:
                self._zero(at, part, [(a, p), (b, q)], len(places) > 1)
        gaps = [(x, heights[0]) for x, heights in line]
        dips = [
            trio
            for trio in zip(gaps, gaps[1:], gaps[2:], strict=False)
            if trio[0][1] > trio[1][1] <= trio[2][1]
        ]
        for trio in sorted(dips, key=lambda trio: abs(trio[1][0]))[:3]:
            bottom = _bottom(at, trio[0][0], trio[1][0], trio[2][0], is_whole)
            if not is_whole:
                self._refuse_contact({**point, key: bottom}, [key])

    def _refuse_contact(self, point: Point, keys: list[Key]) -> None:
        """A strict inequality fails where its sides touch, even if that is at no fraction."""
        if self.strict and keys and (heights := self.at(point)):
            steps = (
                (key, Fraction(step, 1000) * (point[key] or 1)) for key in keys for step in (1, -1)
            )
            beside = (self.at({**point, key: Fraction(point[key] + step)}) for key, step in steps)
            if all(each and each[0] > 100 * heights[0] for each in beside):
                raise CannotTell("the two sides seem to meet at an irrational point")

    def _zero(
        self,
        at: Callable[[Fraction], Heights],
        part: int,
        ends: list[tuple[Fraction, Fraction]],
        bracketed: bool,
    ) -> None:
        (a, p), (b, q) = ends
        for attempt in range(40 if bracketed else 1):
            x = tidy((a + b) / 2 if attempt % 4 == 3 else b - q * (b - a) / (q - p))
            heights = at(x)
            if not heights or not heights[part] or abs(x - b) < abs(x) * NEAR**2:
                break
            # The Illinois rule: halve the value at an end that is kept twice.
            a, p = (b, q) if heights[part] * q < 0 else (a, p / 2)
            b, q = x, heights[part]
        if bracketed:
            for step in (NEAR, -NEAR):
                at(x + step * max(abs(x), NEAR))

    def _descend(self, point: Point, part: int, sign: int, frozen: int) -> None:
        """With one number `frozen`, a claim that scales with its numbers cannot shrink to 0 = 0."""
        keys = [key for key in self.keys if not isinstance(point.get(key, 0), int)][frozen:][:10]

        def height(place: list[Fraction]) -> Fraction | None:
            heights = self.at({**point, **dict(zip(keys, place, strict=True))})
            return sign * heights[part] if heights else None

        place = [Fraction(point[key]) for key in keys]
        directions = [
            [Fraction(j == k) * (abs(place[k]) or 1) / 4 for j in range(len(keys))]
            for k in range(len(keys))
        ]
        if not keys or (level := height(place)) is None:
            return
        for _ in range(len(keys) + 2):
            before, was = place, level
            for direction in directions:
                place, level = _lowest_along(height, place, level, direction)
            if level >= was:
                break
            directions = [*directions[1:], [a - b for a, b in zip(place, before, strict=True)]]
            place, level = _lowest_along(height, place, level, directions[-1])
        if not part:
            self._refuse_contact({**point, **dict(zip(keys, place, strict=True))}, keys)


def _bottom(
    at: Callable[[Fraction], Heights], low: Fraction, best: Fraction, high: Fraction, is_whole: bool
) -> Fraction:
    """The lowest point of a dip in the gap, by golden-section search."""
    for _ in range(40):
        far = low if best - low > high - best else high
        x = best + (far - best) * Fraction(382, 1000)
        x = Fraction(round(x)) if is_whole else Fraction(f"{float(x):.12g}")
        if x in (best, far):
            break
        if at(x) and at(x)[0] < at(best)[0]:
            low, high = (low, best) if x < best else (best, high)
            best = x
        else:
            low, high = (x, high) if x < best else (low, x)
    return best


def _lowest_along(
    height: Callable[[list[Fraction]], Fraction | None],
    place: list[Fraction],
    level: Fraction,
    direction: list[Fraction],
) -> tuple[list[Fraction], Fraction]:
    """Go to the bottom of the parabola through three points, or further on if it has none."""

    def moved(t: Fraction) -> list[Fraction]:
        return [Fraction(float(x + t * d)) for x, d in zip(place, direction, strict=True)]

    levels, trial = {Fraction(0): level}, [Fraction(1), Fraction(-1)]
    for _ in range(6):
        t = trial.pop(0)
        if max(abs(t * d) for d in direction) > 10**40:
            break
        if (found := height(moved(t))) is None:
            trial.append((t + min(levels, key=levels.__getitem__)) / 2)
            continue
        levels[t] = found
        if len(levels) > 2 and not trial:
            a, b, c = sorted(levels, key=levels.__getitem__)[:3]
            slope = (levels[b] - levels[a]) / (b - a)
            bend = ((levels[c] - levels[a]) / (c - a) - slope) / (c - b)
            t = (a + b - slope / bend) / 2 if bend > 0 else a + 4 * (a - b)
            if (
                abs(t) > 10**40
                or abs(t - a) <= NEAR * abs(a - b)
                or (t := Fraction(float(t))) in levels
            ):
                break
            trial.append(t)
        elif not trial:
            trial.append(2 * t)
    best = min(levels, key=levels.__getitem__)
    return (moved(best) if best else place), levels[best]
