"""The book's own mathematics: it passes, little of it is untested, and errors in it would show."""

import re
from collections import Counter

import pytest

from chalkbook.content.derivations.reports import counts
from chalkbook.content.derivations.verdicts import READ, paired, problems
from stepcheck import CannotTell, Unreadable
from support import oracle
from support.steps import book

pytestmark = pytest.mark.slow

SLIPS = {
    "a sign": (r"[+-]", lambda found: "-" if found[0] == "+" else "+"),
    "n - 1 for n - 2": (r"n\s*-\s*2", lambda _: "n - 1"),
    "n - 1 for n": (r"(?<![\\\w^])(?<!\^\{)n(?!\w)", lambda _: "(n - 1)"),
    "a lost hat": (r"\\(wide)?(hat|tilde)\b", lambda _: ""),
    "a lost bar": (r"\\(bar|overline)\b", lambda _: ""),
    "a lost square": (r"\^(2|\{2\})", lambda _: ""),
    "a lost condition": (r"\\mid\s*\\mathbf\s*(\{x\}|x)", lambda _: ""),
    "the wrong coefficient": (r"beta_[01]", lambda found: f"beta_{1 - int(found[0][-1])}"),
    "an inequality turned": (r"\\[lg]eq?\b", lambda found: r"\ge" if "l" in found[0] else r"\le"),
}


@pytest.fixture(scope="module")
def verdicts():
    return {page: book().judge(page) for page in book().pages}


def test_every_step_passes(verdicts):
    judged = [(book().pages[page], verdicts[page]) for page in verdicts]
    assert problems(judged, book().results) == []


def test_under_five_percent_of_displays_are_not_testable(verdicts):
    total = counts(each for page in verdicts for each in paired(book().pages[page], verdicts[page]))
    assert total["tested"] > 100
    assert total["untestable"] < 0.05 * total["displays"]


def test_every_without_this_can_be_followed_by_hand(verdicts):
    examples = [e for page in verdicts.values() for v in page for e in v["without"].values()]
    assert examples
    for example in examples:
        assert example["story"], example
        assert len(example["table"]) <= 17, example
        assert not re.search(r"\d{4}", str(example)), example


def steps():
    """Each tested line, with a checker that stands just before it, and what the line may assume."""
    for page in book().pages:
        checker = book().checker_for(page)
        for task in book().tasks(page):
            if not task.continues:
                checker.start_passage(new_section=task.kind == "heading")
            before = checker.copy()
            if task.kind == "untestable":
                checker.skip(task.tex)
            elif task.kind in READ and (claims := checker.read(task.tex)):
                holding = {*task.cited, *task.inherited} & set(checker.assumptions)
                yield before, task, claims, holding


def test_a_second_evaluator_agrees_with_every_step():
    for _, task, claims, holding in steps():
        assert all(oracle.is_true(claim, holding) for claim in claims), task.tex


def mutants(task, holding):
    for slip, (pattern, change) in SLIPS.items():
        for found in re.finditer(pattern, task.tex):
            yield slip, task.tex[: found.start()] + change(found) + task.tex[found.end() :], holding
    # Citing SLR.3 is optional, and what a step inherits it keeps: dropping those changes nothing.
    for name in sorted(set(task.cited) - {"SLR.3", *task.inherited}):
        yield "a dropped citation", task.tex, holding - {name}
    if task.kind == "step" and holding - {"SLR.3", *task.cited}:
        yield "a dropped citation", task.tex, set(task.cited)  # of the earlier results


def test_planted_errors_are_caught_or_leave_a_true_statement():
    tally = Counter()
    for checker, task, original, holding in steps():
        for slip, tex, assuming in mutants(task, holding):
            try:
                claims = checker.copy().read(tex)
                if not claims or (":=" in tex and tex.split(":=")[0] != task.tex.split(":=")[0]):
                    continue  # it now defines another symbol, and claims nothing
                holds = checker.test(claims, assuming, explain=False).holds
            except Unreadable as error:
                tally["cannot tell" if isinstance(error, CannotTell) else "refused"] += 1
                continue
            if not holds:
                tally[slip] += 1
                continue
            # It got through, as the sign of a term that is zero would. The reader must have seen
            # the change, and an evaluator with other worlds must find the new statement true.
            meanings = [[claim.relation for claim in each] for each in (claims, original)]
            assert meanings[0] != meanings[1] or assuming != holding, tex
            assert all(oracle.is_true(claim, assuming) for claim in claims), (slip, tex)
            tally["still true"] += 1
    print(dict(tally))
    assert all(tally[slip] for slip in [*SLIPS, "a dropped citation"]), tally
    assert sum(tally[slip] for slip in SLIPS) >= 200


def test_the_built_book_tested_the_same_steps_as_these_tests(site, verdicts):
    total = counts(each for page in verdicts for each in paired(book().pages[page], verdicts[page]))
    page = (site / "book/how-it-is-checked.html").read_text(encoding="utf-8")
    words = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    assert f"has {total['displays']} displayed equations" in words
    assert f"statement of a result {total['tested']} Tested" in words
