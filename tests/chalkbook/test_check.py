"""`chalkbook check`: what it finds from where, and its exit status."""

import sys

import pytest

from chalkbook.commands.cli import parser
from support.project import Project, run

TRUE = "```{derivation}\n(a + b)^2 = a^2 + 2ab + b^2 % expand\n```\n"
FALSE = "# Page\n\n```{derivation}\n(a + b)^2 = a^2 + b^2 % expand\n```\n"
USES_NOTATION = "```{derivation}\nm = n + n % by definition\n```\n"


@pytest.fixture
def check(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, and returns its status and all that it printed."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("chalkbook.commands.check.distrust_bytecode", lambda: None)

    def check(*words, cwd=tmp_path):
        monkeypatch.chdir(cwd)
        arguments = parser().parse_args(["check", *map(str, words)])
        return arguments.run(arguments), "".join(capsys.readouterr())

    return check


@pytest.fixture
def book(tmp_path):
    book = Project(tmp_path / "book")
    book.configure(sphinx={"config": {"chalkbook_notation": "notation"}})
    book.pages(notation="$$\nm := 2n\n$$\n", bad=FALSE, **{"part/good": USES_NOTATION})
    book.write("part/unlisted.md", FALSE)
    return book


def test_the_command_needs_no_book(tmp_path):
    result = run("chalkbook", "check", "--step", "(a + b)^2 = a^2 + b^2", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stdout.startswith("--step:1: this step is false")


def test_steps_are_the_lines_of_one_derivation(check):
    steps = "--step", "2(a + b) = 2a + 2b", "--step", "= a + a + 2b"
    assert check(*steps) == (0, "Steps that hold: 2. Problems: 0.\n")


def test_lone_pages_and_folders(check, tmp_path):
    for name, text in {"true.md": TRUE, "more/false.md": FALSE, "_build/old.md": FALSE}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert check("true.md")[0] == 0
    status, printed = check(".")
    assert status == 1
    assert "false.md:4: this step is false" in printed
    assert "Steps that hold: 1. Problems: 1." in printed


def test_the_book_is_found_from_the_path_or_the_current_folder(check, book):
    part = book.root / "part"
    assert check(part / "good.md")[0] == 0
    assert check(part) == (0, "Steps that hold: 1. Problems: 0.\n")
    assert check(part / "unlisted.md")[0] == 1
    assert check("--step", "m = 2n", cwd=part)[0] == 0
    assert check("--step", "m = 2n")[0] == 1
    status, printed = check(cwd=part)
    assert status == 1
    assert "bad.md:4:" in printed and "unlisted" not in printed


def test_globs_are_followed_and_notebooks_are_named(check, book):
    book.write("_toc.yml", "format: jb-book\nroot: ./index.md\nchapters:\n- glob: part/*\n")
    book.write("part/lab.ipynb", "{}")
    status, printed = check(book.root)
    assert status == 1
    assert "unlisted.md:4:" in printed and "lab.ipynb: note:" in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "There is no _toc.yml"),
        (["--step", " "], "--step needs a line of TeX"),
        (["absent.md"], "absent.md: there is no such file"),
        (["book/_toc.yml"], "only Markdown"),
        (["book/empty"], "no page to check"),
        (["book/latin.md"], "latin.md:2: save this file as UTF-8"),
        (["book", "other"], "check one at a time"),
        (["."], "is a book"),
    ],
)
def test_bad_use(check, book, tmp_path, words, message):
    Project(tmp_path / "other")
    (book.root / "empty").mkdir()
    book.write("latin.md", b"# Page\ncaf\xe9\n")
    status, printed = check(*words)
    assert status == 2
    assert message in printed


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("_config.yml", "author: A\ntitle: One: two\n", 2),
        ("_config.yml", "title: A\nsphinx: 3\n", 2),
        ("_config.yml", "title: A\nsphinx:\n  config: [a]\n", 3),
        ("_config.yml", "sphinx:\n  config:\n    chalkbook_worlds: absent_worlds\n", 3),
        ("_config.yml", "sphinx:\n  config:\n    chalkbook_worlds: math\n", 3),
        ("_config.yml", "sphinx:\n  config:\n    chalkbook_notation: absent\n", 3),
        ("_toc.yml", "format: jb-book\nroot: index\nchapters:\n- bad\n", 4),
        ("_toc.yml", "format: jb-book\nroot: index\nchapters:\n- file: absent\n", 4),
    ],
)
def test_broken_settings_give_their_line(check, book, name, text, line):
    book.write(name, text)
    status, printed = check(book.root)
    assert status == 2
    assert printed.startswith(f"{book.root / name}:{line}: ")


def test_a_proof_belongs_to_the_unlabelled_theorem_before_it(check, book):
    # A path with capitals once kept the theorem's made-up label from matching.
    proof = "```{derivation}\na = a % why [other]\n```\n"
    other = "```{theorem}\n:label: other\n:assumes: A.1\n\nTrue.\n```\n\n"
    book.write("Page.md", f"{other}```{{theorem}}\nTrue.\n```\n\n:::{{proof}}\n{proof}:::\n")
    status, printed = check(book.root / "Page.md")
    assert status == 1
    assert "its theorem's :assumes: does not" in printed
