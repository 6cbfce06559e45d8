"""Pages, _config.yml and _toc.yml in the forms that people type: the same site, or the cause."""

import pytest

from chalkbook.commands.project import sphinx_settings
from chalkbook.config.yaml_files import SettingsError
from support.project import NOTEBOOK, cell, run

TOC = "format: jb-book\nroot: index\nchapters:\n"
PLAIN = NOTEBOOK + "# One\n\nA b c\n" + cell("print(6 * 7)", ":tags: [hide-input]\n") + "\nEnd\n"
TYPED = {
    "kernelspec-alone": ("file_format: mystnb\n", ""),
    "date": ("file_format", "updated: 2024-01-05\nfile_format"),
    "space-in-fence": ("```{", "``` {"),
    "colon-fence": ("```", ":::"),
    "capitals": ("code-cell", "Code-Cell"),
    "tags-as-text": ("[hide-input]", "hide-input"),
    "tag-spelling": (":tags: [hide-input]", ":Tag: [Hide_Input]"),
    "trailing-spaces": ("\n", " \n"),
    "pasted-separators": ("A b c", "A\u2028b\fc"),
}


def body(project, page):
    return "".join(project.html(page).split("<article")[1].split("</article>")[0].split())


@pytest.mark.slow
def test_a_notebook_as_people_type_it(project):
    project.pages(plain=PLAIN, **{name: PLAIN.replace(*edit) for name, edit in TYPED.items()})
    project.write("_toc.yml", TOC + "- glob: '*'\n")
    project.build()
    assert "42" in body(project, "plain") and "<details" in body(project, "plain")
    for name in TYPED:
        assert body(project, name) == body(project, "plain"), name


@pytest.mark.slow
def test_a_notebook_that_cannot_be_read(project):
    project.pages(
        colon=PLAIN.replace("kernelspec", "title: A: b\nkernelspec"),
        indent=PLAIN.replace("  name", "name"),
        options=PLAIN.replace("input]", "input"),
    )
    printed = project.fail()
    assert "colon.md:3: ERROR" in printed and "colon in quotes" in printed
    assert "indent.md:1: ERROR: this page cannot be read: under `kernelspec:`" in printed
    assert "options.md:10: ERROR: this page cannot be read: the options of the cell" in printed


@pytest.mark.slow
def test_settings_and_contents_as_people_type_them(project):
    for name in ("a", "b", "sub/c", "more/d"):
        project.write(f"{name}.md", f"# Page {name}\n")
    listed = "- file: ./a.md\n- file: b.ipynb\n- file: sub\\c\n- glob: ./more/*.md\n"
    project.write("_toc.yml", TOC.replace("index", "./index.md") + listed)
    project.write(
        "_config.yml",
        "title: 1984\ncopyright: 2027\nauthor:\nemail: a@example.org\nlatex:\n"
        "execute:\n  execute_notebooks: Off\n  exclude_patterns:\n"
        "parse:\n  myst_enable_extensions:\n"
        "html:\n  extra_navbar: Old\n  comments:\n    dokieli: false\n"
        "sphinx:\n  extra_extensions: sphinx.ext.todo\n",
    )
    project.build()
    home = project.html("index")
    assert all(f'href="{name}.html"' in home for name in ("a", "b", "sub/c", "more/d"))
    assert "1984" in home and "2027" in home
    assert "Jupyter Book community" not in home


@pytest.mark.slow
@pytest.mark.parametrize("command", ["chalkbook", "jupyter-book"])
def test_both_commands_name_the_same_mistakes(project, command):
    project.pages(one="# One\n", **{"sub/two": "# Two\n"})
    project.write("three.MD", "# Three\n")
    project.write("_config.yml", "execute.timeout: 5\nsphinx:\n  extra_extensions: [chalkbook]\n")
    listed = "- file: one\n- file: one.md\n- file: Two\n- file: three\n- file: ../four\n"
    project.write("_toc.yml", TOC + listed + "options:\n  numberd: true\n")
    result = run(command, "build", project.root)
    assert result.returncode != 0
    for message in [
        "_config.yml:1: ERROR: `execute.timeout` is not a setting; did you mean `execute: timeout`",
        "_toc.yml:5: ERROR: `one.md` is already listed, on line 4",
        "_toc.yml:6: ERROR: there is no page `Two`; did you mean `sub/two`?",
        "_toc.yml:7: ERROR: there is no page `three`; rename three.MD",
        "_toc.yml:8: ERROR: `../four` is outside the book's folder",
        "_toc.yml:10: ERROR: `numberd` is not an option; did you mean `numbered`?",
    ]:
        assert message in result.stdout


@pytest.mark.slow
def test_settings_under_another_name_are_not_passed_over(project):
    (project.root / "_config.yml").rename(project.root / "_config.yaml")
    assert "_config.yaml:1: ERROR: this file is not read: name it _config.yml" in project.fail()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("_toc.yml", TOC + "- file: 01\n", "4: put `01` in quotes"),
        ("_toc.yml", TOC + "- file: a\n  title: 2024\n", "5: put `2024` in quotes"),
        ("_toc.yml", TOC + "- file: a\n  title: A: b\n", "5: .* holds a colon in quotes"),
        ("_toc.yml", TOC + "- file: a\n  sections:\n", "5: `sections:` is empty"),
        ("_toc.yml", TOC + "- file: a\n- b\n", "5: write `- file: b`"),
        ("_toc.yml", TOC + "-file: a\n", "4: put a space after the dash"),
        ("_toc.yml", TOC + "- file: a\n- file: a\n", "5: `a` is already listed, on line 4"),
        ("_toc.yml", TOC + "- file: a\n  sections:\n  - fil: b\n", "6: entry does not contain"),
        ("_toc.yml", TOC + "- file: a\nnumbered: true\n", "5: Unknown keys"),
        ("_toc.yml", "root: index\nchapters:\n- file: a\n", "1: start the file with"),
        ("_toc.yml", "- file: index\n- file: a\n", "1: .*run `jupyter-book toc migrate "),
        ("_config.yml", "title:\xa0A\nauthor: B\n", "1: this line has a no-break space"),
        ("_config.yml", "execute:\n  timeout: null\n", "2: .* or -1 for no limit"),
        ("_config.yml", "execute:\n  execute_notebooks: Cache\n", "2: .* is not one of"),
    ],
)
def test_a_refusal_names_its_cause_and_line(project, name, text, message):
    project.write(name, text)
    with pytest.raises(SettingsError, match=f"{name}:{message}"):
        sphinx_settings(project.root)


def test_a_missing_table_of_contents_is_looked_for(project):
    with pytest.raises(SettingsError, match=r"is the book in .*my café\?"):
        sphinx_settings(project.root.parent)
    (project.root / "_toc.yml").rename(project.root / "_toc.yaml")
    with pytest.raises(SettingsError, match="rename _toc.yaml to _toc.yml"):
        sphinx_settings(project.root)
