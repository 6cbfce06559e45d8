"""Integrals, infinite sums and limits, each as a ball.

Each raises OutOfDomain where there is plainly no value, and OutOfReach where the value cannot be
found accurately. The error bounds are estimates: two ways of computing it must agree.
"""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, DecimalException
from itertools import count, islice, pairwise
from statistics import median
from typing import Any

from stepcheck.arithmetic.balls import INFINITY, NOTHING, Ball, precision
from stepcheck.arithmetic.special import mp, to_decimal, to_mpmath
from stepcheck.errors import TOO_LARGE, OutOfDomain, OutOfReach, Undefined

Curve = Callable[[Decimal], Ball]
INTEGRAL_DIGITS, NESTED_DIGITS, SERIES_DIGITS, LIMIT_DIGITS = 26, 17, 100, 450
MOST_TERMS = 1500
NEARLY = Decimal("0.99")


def _resolution(values: Sequence[Ball]) -> Decimal:
    """How small the finest term is beside the value, at the best of the values that matter."""
    sizes = [(abs(each.centre), each.finest) for each in values if each.sign]
    least = max(sizes, default=(NOTHING,))[0] / 10**4
    return max((finest / size for size, finest in sizes if size > least), default=Decimal(1))


def integral(f: Curve, cuts: Sequence[Decimal], nested: bool) -> Ball:
    """The integral from the first cut to the last. `f` must be smooth between the cuts.

    If `nested`, it holds another integral or is in one, so fewer points and digits are used.
    """
    seen: list[Ball] = []

    def integrand(x: Any) -> Any:
        try:
            with precision(2 * digits + 20):
                seen.append(value := f(to_decimal(x)))
                tiny = not value.sign or value.centre.adjusted() < -1000
                return mp.zero if tiny else mp.mpf(str(value.centre))
        except (OverflowError, DecimalException):
            return mp.zero  # too small to hold: `_refuse_divergence` has seen that it dies away
        finally:
            mp.prec = working

    digits = NESTED_DIGITS if nested else INTEGRAL_DIGITS
    parts: list[Any] = []
    total = error = NOTHING
    scale: Decimal = NOTHING
    for start, end in pairwise(cuts):
        _refuse_divergence(f, start, end)
        ends = [mp.mpf(str(each).replace("Infinity", "inf")) for each in (start, end)]
        quick = [("gauss-legendre", 4)] * (nested and start.is_finite() and end.is_finite())
        for method, degree in [*quick, ("tanh-sinh", 5 if nested else 8)]:
            mp.dps = digits
            working = mp.prec + 20
            part, bound = mp.quad(integrand, ends, method=method, maxdegree=degree, error=True)
            if bound <= abs(part) * mp.mpf(10) ** (3 - digits):
                break
        parts.append(part)
        total, scale = total + to_decimal(part), scale + abs(to_decimal(part))
        error += to_decimal(bound) + _left_out(f, start, end, digits)
    typical = median([each.centre.copy_abs() for each in seen] or [NOTHING])
    scale = max(scale, typical / 1000)
    error += scale.scaleb(2 - digits)
    if error > scale.scaleb(-10):
        raise OutOfReach("an integral here cannot be computed accurately")
    finest = _resolution(seen) * scale if scale else INFINITY
    return Ball(total, error, min([finest, *_where_cut_off(f, cuts, parts)]))


def _where_cut_off(f: Curve, cuts: Sequence[Decimal], parts: list[Any]) -> Iterator[Decimal]:
    """The integrand's size where it stops. If that is tiny, so is what has been left out."""
    for k, edge in enumerate(cuts):
        before, after = (parts[j] if 0 <= j < len(parts) else 0 for j in (k - 1, k))
        if edge.is_finite() and bool(before) != bool(after):
            step = cuts[k + 1 if after else k - 1] - edge
            value = f(edge + min(abs(step), Decimal(1)).copy_sign(step) / 4)
            if value.sign:
                yield abs(value.centre) * 1000


def _tail(f: Curve, edge: Decimal, other: Decimal, digits: int) -> Decimal | None:
    """Roughly the area within 10^-digits of an end, or beyond 10^digits at an infinite one."""
    distance = Decimal(f"1.0471e{-digits if edge.is_finite() else digits}")
    try:
        if edge.is_finite():
            distance *= min(Decimal(1), abs(other - edge))
            value = f(edge + distance.copy_sign(other - edge))
        else:
            value = f(distance.copy_sign(edge) + (other if other.is_finite() else 0))
    except (OverflowError, DecimalException):
        return None
    return abs(value.centre) * distance if value.sign else NOTHING


def _refuse_divergence(f: Curve, start: Decimal, end: Decimal) -> None:
    for edge, other in ((start, end), (end, start)):
        tails = (_tail(f, edge, other, digits) for digits in (16, 12, 8, 6, 4, 2, 1))
        nearest = list(islice((tail for tail in tails if tail is not None), 2))
        if len(nearest) == 2 and nearest[0] > NEARLY * nearest[1]:
            raise OutOfDomain("has an integral that does not converge")


def _left_out(f: Curve, start: Decimal, end: Decimal, digits: int) -> Decimal:
    """The area next to the ends, where the quadrature has no points."""
    return 10 * (
        (_tail(f, start, end, digits) or NOTHING) + (_tail(f, end, start, digits) or NOTHING)
    )


def series(term: Callable[[int], Ball], first: int, probes: Sequence[int]) -> Ball:
    """The sum of the terms from `first` on. `probes` are far terms, which must have died away."""
    terms: list[Ball] = []
    total, largest, negligible = Ball(NOTHING), NOTHING, 0
    far = max((_size(term, k) for k in probes), default=NOTHING)
    for k in range(first, first + MOST_TERMS):
        terms.append(term(k))
        total, largest = total + terms[-1], max(largest, abs(terms[-1].centre))
        error = largest.scaleb(-SERIES_DIGITS if k < first + 150 else -30)
        negligible = negligible + 1 if largest and abs(terms[-1].centre) < error else 0
        if negligible == 20 and far <= error:
            return Ball(total.centre, total.error + 100 * error, largest * _resolution(terms[:9]))
        if k == first + 200 and far > error:
            break  # adding more would not get there
    if not largest and not far:
        return total
    near, farther = (max(_size(term, k + j) for j in range(7)) for k in (10**3, 10**6))
    if farther > near * NEARLY:
        raise OutOfDomain("has a sum that does not converge")
    if far > max(abs(each.centre) for each in terms[-20:]):
        raise OutOfReach("an infinite sum here has large terms too far out to reach")
    alternates = len({each.sign for each in terms[-20:]} - {0}) > 1
    if farther > near / (5 if alternates else 5000):
        raise OutOfReach("an infinite sum here converges too slowly to compute, or not at all")
    return _extrapolated(term, first, largest * _resolution(terms[:9]))


def _size(term: Callable[[int], Ball], k: int) -> Any:
    try:
        return abs(term(k).centre)
    except TOO_LARGE:
        return NOTHING


def _extrapolated(term: Callable[[int], Ball], first: int, finest: Decimal) -> Ball:
    """A slow series, by Richardson's and Shanks's methods, from two different starting terms."""

    def summand(k: Any) -> Any:
        return mp.mpf(str(term(int(k)).centre))

    sums = []
    for start in (first, first + 7):
        with precision(SERIES_DIGITS):
            to_mpmath(NOTHING)
            head = mp.fsum(map(summand, range(first, start)))
            tail = mp.nsum(summand, [start, mp.inf], tol=mp.mpf("1e-30"), maxterms=300)
            sums.append(to_decimal(head + tail))
    error = abs(sums[0] - sums[1]) + abs(sums[0]).scaleb(-25)
    if error > abs(sums[0]).scaleb(-15):
        raise OutOfReach("an infinite sum here converges too slowly to compute, or not at all")
    return Ball(sums[0], error, finest)


def limit(f: Curve, point: Decimal, sides: Sequence[int], whole: bool) -> Ball:
    """The limit at `point` from these sides. If `whole`, infinity is reached by whole numbers."""
    with precision(LIMIT_DIGITS):
        paths = [_approach(f, point, side, offset, whole) for side in sides for offset in range(4)]
    if any(len(path) < 4 for path in paths):
        raise OutOfReach("a limit here cannot be computed")
    last, before, earlier = ([path[k] for path in paths] for k in (-1, -2, -3))
    centre = last[0].centre

    def spread(values: list[Ball]) -> Decimal:
        return max(abs(each.centre - centre) + each.error for each in values)

    scale = max(abs(each.centre) for each in (*(path[0] for path in paths), last[0]))
    error = max(spread(last), spread(before))
    if error > scale.scaleb(-9):
        if error > spread(earlier) * NEARLY:
            raise OutOfDomain("has a limit that does not exist")
        raise OutOfReach("a limit here is approached too slowly to compute")
    if abs(centre) > 1000 * error:
        scale = abs(centre)
    return Ball(+centre, error, scale * _resolution([path[0] for path in paths]) or INFINITY)


def _approach(f: Curve, point: Decimal, side: int, offset: int, whole: bool) -> list[Ball]:
    """Values ever nearer to the point, for as long as they can be computed."""
    values = []
    for digits in (0, 7, 13, 16, 60, 100):
        far = Decimal(10) ** digits + offset + 2
        far *= 1 if whole else Decimal("1.0471") + offset / Decimal(7)
        try:
            values.append(f(point + side / far if point.is_finite() else far.copy_sign(point)))
        except TOO_LARGE:
            break
        except Undefined:
            if digits:
                raise
    return values


def zero_between(f: Curve, low: Decimal, high: Decimal) -> Decimal:
    """A point where `f` changes sign, given that it has different signs at `low` and `high`."""
    at_low, at_high = f(low).centre, f(high).centre
    for attempt in count():
        middle = high - at_high * (high - low) / (at_high - at_low)
        at_middle = f(middle).centre
        if not at_middle or abs(middle - high) <= abs(middle).scaleb(-40) or attempt == 80:
            break
        # The Illinois rule: halve the value at an end that is kept twice.
        low, at_low = (high, at_high) if at_middle * at_high < 0 else (low, at_low / 2)
        high, at_high = middle, at_middle
    return middle
