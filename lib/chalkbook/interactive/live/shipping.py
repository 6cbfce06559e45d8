"""Put Python on the site, for as long as some page needs it."""

import importlib.util
import io
import json
import re
import zipfile
from importlib.machinery import PathFinder
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from chalkbook import VENDOR
from chalkbook.core import files
from chalkbook.core.paths import names_in
from chalkbook.core.storage import digest

logger = logging.getLogger(__name__)

FOLDER = "_live"
HERE = Path(__file__).parent
HIDDEN = re.compile(r"(^|/)(\.|__pycache__/)")
# Browsers refuse modules to a page that is opened as a file; live.css then says so.
MODULE = (
    '<script type="module" src="{}" '
    'onerror="document.documentElement.dataset.protocol = location.protocol"></script>\n'
)


def require(env: BuildEnvironment, *modules: str) -> None:
    """Give the page being read our scripts and styles and, if it names modules to run, Python."""
    files.link(env, f"{FOLDER}/live.css")
    files.require(env, FOLDER, *modules)


def _sources(module: str, book: Path) -> dict[str, bytes]:
    """The files of a module or package, data included, by their place in site-packages."""
    spec = None if "." in module else PathFinder.find_spec(module, [str(book)])
    if spec is None or spec.origin is None:
        spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        logger.warning(
            f"chalkbook_live_packages names {module!r}, which is neither installed nor a module "
            "or package (a folder with __init__.py) beside _config.yml.",
            location=f"{book / '_config.yml'}:",
        )
        return {}
    place, origin = module.replace(".", "/"), Path(spec.origin)
    if spec.submodule_search_locations is None:
        return {f"{place}.py": origin.read_bytes()}
    return {
        f"{place}/{name}": file.read_bytes()
        for name in names_in(origin.parent)
        if not HIDDEN.search(name) and (file := origin.parent / name).is_file()
    }


def _zipped(contents: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(contents):
            item = zipfile.ZipInfo(name)
            item.create_system = 3  # Otherwise Windows writes other bytes.
            archive.writestr(item, contents[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _python_files(app: Sphinx, modules: set[str]) -> dict[str, Path | bytes]:
    own = app.config.chalkbook_live_packages
    runtime = sorted((VENDOR / "pyodide").iterdir())
    wheels = sorted(VENDOR.glob("packages/*.zip"))  # each holds its own licences
    made = files.by_name(*runtime, *wheels, HERE / "host.py")
    packages = {file.stem: file.name for file in wheels}

    sources: dict[str, dict[str, bytes]] = {}
    for module in sorted({*modules, *own}):
        sources.setdefault(module.partition(".")[0], {}).update(_sources(module, Path(app.srcdir)))
    for package, contents in sources.items():
        # Named by content, so that no browser keeps an old copy, and none is zipped twice.
        key = digest({name: digest(data) for name, data in contents.items()})
        packages[package] = name = f"{package}-{key}.zip"
        published = Path(app.outdir) / FOLDER / name
        made[name] = published.read_bytes() if published.exists() else _zipped(contents)

    size = sum(file.stat().st_size for file in runtime if file.suffix != ".mjs")
    made["packages.json"] = json.dumps({"size": size, "packages": packages, "own": own}).encode()
    return made


def _contents(app: Sphinx, modules: set[str]) -> files.Files:
    return files.by_name(*HERE.glob("static/*")) | (_python_files(app, modules) if modules else {})


def setup(app: Sphinx) -> None:
    app.add_config_value("chalkbook_live_packages", [], "env", list)
    files.ship(app, FOLDER, _contents)
