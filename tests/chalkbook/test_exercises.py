import json
import re
import statistics

import pytest
from playwright.sync_api import expect

from support.browser import accessibility_violations, sideways_scroll
from support.exercises import answer, exercise_book, manual_examples, printed_answer, task_of
from support.live import PATIENCE, press
from support.project import Project

pytestmark = pytest.mark.slow

EXAMPLES = manual_examples()
LABELS = {kind: re.search(r":label: (\S+)", text)[1] for kind, text in EXAMPLES.items()}


def exercise(label, kind, body, options=""):
    return (
        f":::{{exercise}}\n:label: {label}\n:kind: {kind}\n{options}\n{body}\n"
        "Hint: A hint.\nSolution: A solution.\n:::\n\n"
    )


def calculation(label, python, question="How much?", more="", options=""):
    return exercise(label, "number", f"{question}\nPython:\n{python}\n{more}", options)


MORE = (
    calculation("quarter", "answer = -0.25")
    + calculation("big", "answer = 1250.0", options=":tolerance: 0.5\n")
    + calculation("count", "n = 546\nanswer = n - 2", more="Slip: <<n - 1>> One too many.")
    + calculation("signs", "a, b = 1, -3\nanswer = a - b**2", "Find $<<a>> - <<b>>^2$ or <<b>>.")
    + calculation(
        "near", "n = rng.integers(3, 400)\nanswer = 1 / (n - 2)", "<<n>>", "Slip: <<1 / n>> By n."
    )
    + exercise(
        "simulate",
        "code",
        "Simulate.\nStarter: def spread(n, rng): return 0\n"
        "Model: def spread(n, rng): return rng.normal(size=(20_000, n)).mean(axis=1).var()\n"
        "Trial: spread(rng.integers(2, 30), own_rng)",
        ":tolerance: 8%\n",
    )
)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("exercises") / "my café")
    five = "# Five\n\n" + "\n".join(EXAMPLES.values())
    exercise_book(project, five=five, more=f"# More\n\nSee {{ref}}`ex-code-slope`.\n\n{MORE}")
    project.build()
    return project


def box_of(page, kind):
    return page.locator(f"#{LABELS[kind]}")


def test_choices_and_false_steps_explain_themselves(book, visit):
    page = visit(book.site, "five.html", width=360)
    box = box_of(page, "choice")
    press(box, "Check")
    expect(box.get_by_role("status")).to_have_text("Pick one first.")
    options = box.locator(".exercise-options li").all_text_contents()
    verdicts = {text[3:].strip()[:9]: answer(box, at) for at, text in enumerate(options)}
    assert verdicts["Nothing a"][0] == "right"
    assert verdicts["It equals"][0] == verdicts["It is as "][0] == "wrong"
    assert "Only the average" in verdicts["It equals"][1]
    assert "median" in verdicts["It is as "][1]
    assert answer(box, printed_answer(box))[0] == "right"

    box = box_of(page, "false-step")
    assert [answer(box, at)[0] for at in (0, 2, 1)] == ["wrong", "wrong", "right"]
    expect(box.get_by_role("status")).to_contain_text("but the right side")
    assert not any("pyodide" in name or "katex.min" in name for name in page.server.sent)
    assert "Exercise 1.5" in book.html("more")
    assert sideways_scroll(page) == 0
    assert accessibility_violations(page) == []


def test_each_version_of_a_calculation_follows_from_the_data_shown(book, visit):
    box, tables = box_of(visit(book.site, "five.html"), "number"), set()
    for _ in range(6):
        cells = box.locator(".exercise-question td").all_text_contents()
        x, y = [float(v) for v in cells[::2]], [float(v) for v in cells[1::2]]
        slope, intercept = statistics.linear_regression(x, y)
        ssr = sum((b - intercept - slope * a) ** 2 for a, b in zip(x, y, strict=True))
        assert answer(box, f"{ssr / 3:.3g}")[0] == "right"
        assert answer(box, printed_answer(box))[0] == "right"
        assert answer(box, f"{ssr / 3 * 1.02}")[0] == "wrong"
        verdict, words = answer(box, f"{ssr / 5:.3g}")
        assert verdict == "wrong" and "You divided by" in words
        tables.add(tuple(cells))
        press(box, "Try another")
    assert len(tables) == 6


def test_numbers_are_read_as_people_type_them(book, visit):
    page = visit(book.site, "more.html")
    typed = {
        "#quarter": {
            "right": "-0.25|-.25|-1/4|1 / -4|-2.5e-1|-0,25|−0.25|-0,250| -25E-2 |-2.5×10^−1|-0.252",
            "wrong": "0.25|-0.253|-25",
            "unclear": "|-25%|abc|1/0|1/2/3|0x10|1 1/4|-0.2.5|--1|<img src=x>|1e999",
        },
        "#big": {
            "right": "1250|1 250|1,250.0|1.250,0|$1250|1250,4|+1.25e3|1250.",
            "wrong": "1.250|1251|1,250,000",
            "unclear": "1,250|1,250/1",
        },
        "#count": {"right": "544|544.0", "wrong": "545|544.1"},
    }
    for place, groups in typed.items():
        for verdict, texts in groups.items():
            for text in texts.split("|"):
                assert answer(page.locator(place), text)[0] == verdict, text
    assert "1250 or 1.25?" in answer(page.locator("#big"), "1,250")[1]
    assert "more digits" in answer(page.locator("#quarter"), "-0.255")[1]
    assert "more digits" not in answer(page.locator("#count"), "543")[1]
    assert "One too many" in answer(page.locator("#count"), "545")[1]
    expect(page.locator("#count").get_by_role("button", name="Try another")).to_have_count(0)
    assert "1 - (-3)^2" in book.html("more") and "or −3." in book.html("more")
    for draw in task_of(page.locator("#near"))["draws"]:
        assert draw["slips"][0][0] * 1.01 < draw["answer"] * 0.99


def test_typed_steps_and_code_are_judged_in_the_browser(book, visit):
    page = visit(book.site, "five.html", width=360)
    box = box_of(page, "next-step")
    for text, verdict, words in [
        (r"\sum_j u_j w_j", "right", "has the form"),
        (r"$= \frac{\sum_{i=1}^n (x_i-\overline{x})(u_i - \bar u)}{SST_x}$", "right", ""),
        (r"\hat\beta_1 - \beta_1 = \sum w_i u_i", "right", ""),
        (r"\widehat{\beta}_1 - \beta_1", "wrong", "not in the form"),
        (r"\sum w_i y_i - \beta_1", "wrong", "not in the form"),
        (r"\sum w_i u_i^2", "wrong", "but the right side"),
        (r"0 = \sum w_i u_i", "wrong", "false"),
        (r"\sum w_i u_i \le 1", "unclear", "cannot read"),
        (r"\sum w_i u_i, \quad 0", "unclear", "cannot read"),
        (r"\frac{1", "unclear", "cannot read"),
        ("ybar", "unclear", r"as the question does: \bar a"),
        ("=", "unclear", "cannot read"),
        ("<img src=x>", "unclear", "cannot read"),
        (r"\bar u", "wrong", "false"),
    ]:
        result = answer(box, text)
        assert result[0] == verdict and words in result[1], (text, result)
    expect(box.locator(".exercise-preview .katex")).to_be_visible()
    assert not {"_live/numpy.zip", "_live/mpmath.zip"} & {*page.server.sent}
    assert "That step holds" in answer(box, r"\log \exp\left(\sum w_i u_i\right)")[1]

    box = box_of(page, "code")
    start = "import numpy as np\ndef slope(x, y):\n    return "
    for text, verdict, words in [
        (start + "np.cov(x, y)[0, 1] / x.var(ddof=1)", "right", "all 5"),
        (start + "np.cov(x, y)[0, 1] / x.var()", "wrong", "The right value is"),
        (start + "np.polyfit(x, y, 1)[0]", "wrong", "without polyfit"),
        (start + "None", "wrong", "return its result"),
        (start + "'<img src=x>'", "wrong", "<img src=x>"),
        (start + "np.nan", "wrong", "nan"),
        (start + "1, 2", "wrong", "2 numbers"),
        (start + "(", "wrong", "error"),
        ("def other(): pass", "wrong", "error"),
    ]:
        result = answer(box, text)
        assert result[0] == verdict and words in result[1], (text, result)
    expect(box.locator(".live-error")).to_contain_text("'slope' is not defined")
    expect(page.locator(".exercise img")).to_have_count(0)
    assert accessibility_violations(page) == []
    assert sideways_scroll(page) == 0

    box.get_by_role("textbox").fill("print('begun')\nwhile True: pass")
    press(box, "Check")
    expect(box.locator(".live-output")).to_have_text("begun", timeout=PATIENCE)
    press(box, "Stop")
    expect(box.locator(".live-status")).to_have_text("Stopped.")

    page.goto(page.server.url + "more.html")
    other_order = "def spread(n, rng): return rng.normal(size=(n, 20_000)).mean(axis=0).var()"
    assert answer(page.locator("#simulate"), other_order)[0] == "right"
    assert answer(page.locator("#simulate"), other_order.replace("var", "std"))[0] == "wrong"


def test_progress_is_shared_by_tabs_and_harms_no_other_entry(book, visit):
    page = visit(book.site, "more.html")
    other = page.context.new_page()
    other.goto(page.url)
    prefix = "chalkbook:/courses/my-book/:"
    foreign = {
        "chalkbook:/courses/my-book/part-2/:quarter": '{"version":1,"solved":true}',
        f"{prefix}count": '{"version":2,"done":"yes"}',
    }
    removed = {f"{prefix}removed": '{"version":1,"solved":true}'}
    entries = {**foreign, **removed, f"{prefix}big": "not JSON"}
    page.evaluate("entries => Object.assign(localStorage, entries)", entries)

    answer(page.locator("#quarter"), "-1/4")
    answer(page.locator("#quarter"), "7")
    answer(other.locator("#big"), "1250")
    expect(page.locator(".exercise-progress")).to_contain_text("2 of 6")
    answer(page.locator("#count"), "544")
    page.locator("#simulate").get_by_role("textbox").fill("my draft")
    page.reload()
    expect(page.locator(".exercise-solved:visible")).to_have_count(2)
    expect(page.locator("#simulate").get_by_role("textbox")).to_have_value("my draft")
    stored = json.loads(page.evaluate(f"localStorage['{prefix}quarter']"))
    assert stored == {"version": 1, "solved": True, "tries": 2}

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Clear this page")
    expect(other.locator(".exercise-progress")).to_contain_text("0 of 6")
    assert page.evaluate("({...localStorage})") == {**foreign, **removed}
    press(page, "Clear the whole book")
    assert page.evaluate("({...localStorage})") == foreign


def test_exercises_work_without_storage_and_read_without_javascript(book, visit):
    page = visit(book.site)
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked'); }})"
    )
    page.goto(page.server.url + "more.html")
    assert answer(page.locator("#quarter"), "-1/4")[0] == "right"
    expect(page.locator(".exercise-progress")).to_contain_text("1 of 6. This browser will not keep")

    page = visit(book.site, "five.html", js=False)
    box = box_of(page, "code")
    expect(box.locator(".exercise-starter")).to_be_visible()
    box.get_by_text("Solution", exact=True).click()
    expect(box.locator(".exercise-model")).to_be_visible()
    page.emulate_media(media="print")
    expect(box_of(page, "number").get_by_text("Common slips")).to_be_visible()
    assert "_exercises" not in book.html("index")


def test_an_unsound_exercise_fails_the_build_at_its_line(project):
    def changed(kind, old, new):
        assert old in EXAMPLES[kind]
        return EXAMPLES[kind].replace(old, new)

    # The cause, the exercise, and text on the line that the message must name.
    faults = [
        ("`Right:`", changed("choice", "Right:", "Wrong:"), ":::{"),
        ("more than one", changed("choice", "Wrong: It e", "Right: It e"), "Right: It e"),
        ("needs a `Why:`", changed("choice", "Why: Only", "Only"), "Wrong: It e"),
        ("`Hint:`", changed("choice", "Hint:", "hint:"), ":::{"),
        ("takes no `Right:`", changed("choice", "kind: choice", "kind: number"), "Right:"),
        ("a :label:", changed("choice", ":label: ex-what-unbiased-means\n", ""), ":::{"),
        ("NameError", changed("number", "slr.fit(x, y)", "slr.fit(x, z)"), "fit(x, z)"),
        ("set `answer`", changed("number", "answer = ", "result = "), "import slr"),
        ("finite", changed("number", "= fit.sigma2", "= float('nan')"), "import slr"),
        ("too close", changed("number", "<<ssr / n>>", "<<answer * 1.01>>"), "import slr"),
        ("would round", changed("number", "<<y>>", "<<y / 7>>"), "<<y / 7>>"),
        (
            "from run to run",
            changed("number", "n = 5", "import numpy; n = 5; rng = numpy.random.default_rng()"),
            "import slr",
        ),
        ("does not show", changed("number", "<<x>> | <<y>>", "1 | 2"), ":::{"),
        ("AttributeError", changed("number", "<<fit.slope>>", "<<fit.slop>>"), "fit.slop>>"),
        ("but it holds", changed("false-step", ":answer: 2", ":answer: 1"), "average the"),
        ("step 3 is false", changed("false-step", r"&= \beta_0 -", r"&= \beta_0 +"), "the sign"),
        ("no meaning", changed("false-step", r"\bar u %", "q %"), "average the"),
        ("is false", changed("next-step", "w_i u_i\n", "w_i u_i^2\n"), "Answer:"),
        ("not in the form", changed("next-step", "Only: w_i,", "Only:"), "Answer:"),
        ("copying", changed("next-step", "Only:", r"Only: \hat\beta_1, \beta_1,"), ":::{"),
        ("model fails", changed("code", "x.mean()\n ", "x.meen()\n "), "def slope(x, y):\n    d"),
        ("starter already", changed("code", "...", "(x - x.mean()) @ y / x.var() / 20"), "def "),
        ("constant", changed("code", "+ rng.normal(size=20))", ")"), "x = rng"),
        (
            "scipy is not",
            changed("code", "    d =", "    import scipy; d ="),
            "def slope(x, y):\n    i",
        ),
    ]
    text, wanted = "# Faults\n\n", []
    for number, (cause, source, place) in enumerate(faults):
        source = source.replace(":label: ", f":label: n{number}-")
        wanted.append((cause, (text + source[: source.index(place)]).count("\n") + 1))
        text += source + "\n"
    twice = "# Twice\n\n" + EXAMPLES["choice"]
    exercise_book(
        project, faults=text, one=twice + "\n" + EXAMPLES["choice"], two=twice, three=twice
    )
    output = project.fail()
    reports = output.split("faults.md:")
    for cause, line in wanted:
        assert any(part.startswith(f"{line}:") and cause in part for part in reports), (
            cause,
            output,
        )
    assert re.search(r"one\.md:\d+.*[Dd]uplicate", output)
    assert re.search(r"(two|three)\.md:\d+.*duplicate label", output)
