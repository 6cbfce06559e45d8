"""Check _config.yml, where Jupyter Book would pass over a mistake in silence."""

import difflib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jupyter_book.config import PATH_YAML_DEFAULT, get_validator
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging

from chalkbook.config.yaml_files import Faults, Keys, SettingsError, entries, read_yaml, repeats
from chalkbook.core import order
from chalkbook.core.reporting import report
from chalkbook.patches.sphinx import warnings_so_far

logger = logging.getLogger(__name__)

SPHINX = ("sphinx", "config")
# Jupyter Book or its theme reads these, though its list of settings lacks them.
UNLISTED = """
    project  bibtex_bibfiles  bibtex_reference_style  parse.myst_substitutions
    execute.raise_on_error  execute.eval_regex  execute.show_tb  latex.latex_documents
    html.navbar_footer_text  html.home_page_in_toc  html.google_analytics_id  html.comments.dokieli
    launch_buttons.jupyterlite_url  launch_buttons.jupyterlite_ext
"""
# These do nothing, but they are no slip: books have them from the templates of earlier versions.
RETIRED = "description  email  html.extra_navbar  html.navbar_number_sections"

# Left empty, each of these means "none", where any other empty setting means "the default".
MAY_BE_EMPTY = {"title", "author", "copyright", "logo", "timeout"}
# Jupyter Book's schema refuses these, but its code takes them.
ALSO_TAKEN = {"title": int, "copyright": int, "bibtex_bibfiles": str, "extra_extensions": str}

# MyST takes a link of any scheme that it is not told of for a reference within the book.
URL_SCHEMES = "http https mailto ftp ftps sftp ssh git s3 gs irc news tel sms vscode zotero"


@cache
def _known_keys() -> set[Keys]:
    listed = {keys for keys, _, _ in entries(PATH_YAML_DEFAULT) if not keys[-1].isdigit()}
    return listed | {tuple(name.split(".")) for name in (UNLISTED + RETIRED).split()}


def without_empty(settings: dict[str, Any]) -> dict[str, Any]:
    """A heading with nothing under it, such as `sphinx:`, sets nothing."""
    return {
        key: without_empty(value) if isinstance(value, dict) and key != "config" else value
        for key, value in settings.items()
        if value is not None or key in MAY_BE_EMPTY
    }


def wrong_values(path: Path) -> Faults:
    settings = without_empty(read_yaml(path))
    lines = {keys: line for keys, _, line in entries(path)}
    for error in get_validator().iter_errors(settings):
        keys = tuple(map(str, error.path))
        taken = error.instance is None or type(error.instance) is ALSO_TAKEN.get(keys[-1])
        if not taken and keys != ("execute", "timeout"):
            yield lines.get(keys, 1), f"`{': '.join(keys)}`: {error.message}"
    if line := lines.get(("execute", "timeout")):
        timeout = settings.get("execute", {}).get("timeout", 0)
        if type(timeout) is not int:
            yield line, "`execute: timeout` must be a whole number of seconds, or -1 for no limit"


def read_settings(path: Path) -> dict[str, Any]:
    """What a _config.yml sets, if there is one. Raises SettingsError at its first wrong value."""
    written = without_empty(read_yaml(path)) if path.exists() else {}
    for line, message in wrong_values(path) if written else ():
        raise SettingsError(f"{path}:{line}: {message}")
    return written


def _guess(keys: Keys, known: set[Keys]) -> Keys | None:
    name = keys[-1].lower().replace("-", "_").rpartition(".")[2]
    elsewhere = sorted(other for other in known if other[-1] == name)
    beside = [other[-1] for other in known if other[:-1] == keys[:-1]]
    close = [(*keys[:-1], match) for match in difflib.get_close_matches(name, beside, 1, 0.8)]
    return next(iter(elsewhere + close), None)


def _report_unknown_keys(path: Path, config: Config) -> None:
    """A key that looks like a setting is a slip, which leaves that setting undone."""
    known = _known_keys() | {(*SPHINX, name) for name in config.values}
    sections = {keys[:-1] for keys in known}
    in_force = {
        keys: node.value for file in (PATH_YAML_DEFAULT, path) for keys, node, _ in entries(file)
    }
    for keys, node, line in entries(path):
        # Sphinx takes `html_theme_options.name` for one item of that setting.
        named = (*keys[:2], keys[2].partition(".")[0]) if keys[:-1] == SPHINX else keys
        if keys[:-1] not in sections or named in known:
            continue
        message, place = f"`{': '.join(keys)}` is not a setting", f"{path}:{line}"
        # A slip that asks for what is so already changes no page.
        if (meant := _guess(keys, known)) and node.value != in_force.get(meant):
            logger.error("%s; did you mean `%s`?", message, ": ".join(meant), location=place)
        else:
            logger.warning(
                "%s, and does nothing", message, location=place, type="chalkbook", subtype="unused"
            )


def misnamed(path: Path) -> list[Path]:
    """Files that look meant to be this one, which is missing."""
    alike = re.compile(rf"{path.stem}(\.ya?ml)+(\.txt)?", re.IGNORECASE)
    return sorted(other for other in path.parent.glob("_*") if alike.fullmatch(other.name))


def _check(app: Sphinx, config: Config) -> None:
    if (path := Path(app.srcdir, "_config.yml")).exists():
        _report_unknown_keys(path, config)
        for line, message in sorted([*wrong_values(path), *repeats(path)]):
            logger.error("%s", message, location=f"{path}:{line}")
    else:
        for other in misnamed(path):
            logger.error("this file is not read: name it _config.yml", location=f"{other}:1")


def _as_meant(app: Sphinx, config: Config) -> None:
    for name in ("copyright", "html_title"):
        if isinstance(config[name], int):  # a bare year
            config[name] = str(config[name])
    config.html_theme_options = config.html_theme_options or {}
    schemes = config.myst_url_schemes
    own = schemes if isinstance(schemes, dict) else dict.fromkeys(schemes)
    config.myst_url_schemes = dict.fromkeys(URL_SCHEMES.split()) | own


def setup(app: Sphinx) -> None:
    # The extensions that the settings list before ours may have warned as they were loaded.
    report(app).faults = warnings_so_far(app)
    app.connect("config-inited", _as_meant, priority=order.TIDY_SETTINGS)
    app.connect("config-inited", _check, priority=order.CHECK_SETTINGS)
