"""Import the libraries once, then fork a process for each command that `relay.py` sends.

This is one script, because a build takes any other module of the tests for one of the book's.
"""

import atexit
import contextlib
import ctypes
import gc
import importlib
import json
import marshal
import os
import runpy
import select
import socket
import sys
import threading
from functools import partial
from pathlib import Path

# What nearly every build imports. None of it is ours, and a wrong name only costs time.
LIBRARIES = """
    bs4 email.policy filelock ipykernel.kernelspec IPython.lib.lexers jupyter_book.cli.main
    jupyter_book.config jupyter_client.manager linkify_it myst_nb.sphinx_ext nbclient psutil
    py_mini_racer pydata_sphinx_theme sphinx.cmd.build sphinx.ext.intersphinx sphinx.ext.mathjax
    sphinx.search.en sphinx_book_theme sphinx_comments sphinx_copybutton sphinx_design.extension
    sphinx_external_toc.events sphinx_jupyterbook_latex.events sphinx_multitoc_numbering
    sphinx_thebe sphinx_togglebutton unittest.mock xml.dom.minidom zipp
    concurrent.futures.thread docutils.languages.en importlib_metadata._adapters jinja2.ext
    jinja2.meta myst_nb.core.lexers myst_nb.ext.execution_tables myst_nb.ext.glue.directives
    myst_nb.ext.glue.domain myst_nb.ext.glue.roles myst_parser.sphinx_ext.directives
    myst_parser.sphinx_ext.mathjax myst_parser.sphinx_ext.myst_refs sphinx.builders.html.transforms
    sphinx.builders.latex.transforms sphinx_external_toc.collectors zipp.compat.overlay
"""
# No import depends on these. If any other has changed, a new Python is started.
READ_LATER = ("PYTEST_", "CHALKBOOK_", "DOCUTILSCONFIG", "MALLOC_", "MATPLOTLIBRC")
# After so many commands the forker starts again, and so orders its sets in a new way.
COMMANDS = 30
KERNEL_SERVER = "chalkbook.execution.kernel.server"
WATCHER = "chalkbook.commands.serve.watcher"


def warm_up(address):
    gc.disable()
    libraries = {}
    atexit.register(leave_standing, libraries)  # first, so that it runs last
    if address.name == "kernels":
        importlib.import_module(KERNEL_SERVER).warm_up()
    else:
        from sphinx.application import builtin_extensions

        for name in [*builtin_extensions, *LIBRARIES.split()]:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        use_each_once()
        keep_compiled_templates(address.parent)
    for name, module in sys.modules.items():
        if name.partition(".")[0] not in {"__main__", *sys.stdlib_module_names}:
            libraries[name] = module
    gc.freeze()
    gc.enable()


def leave_standing(libraries):
    """Python takes each module apart as it exits, and a fork would copy their memory to do so."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(libraries))
    for name in libraries:
        sys.modules.pop(name, None)


def use_each_once():
    """These libraries compile their patterns, or load their code, when they are first used."""
    import linkify_it
    import nbformat
    import py_mini_racer
    import soupsieve
    from pygments import lexers, styles

    soupsieve.compile("a.b > c[d]:not(e)")
    nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(), nbformat.v4.new_markdown_cell()])
    linkify_it.LinkifyIt().match("See example.org, https://example.org or me@example.org")
    list(styles.get_all_styles())
    for language in ("python", "ipython3", "myst-ansi", "ipythontb"):
        lexers.get_lexer_by_name(language)
    for library in Path(py_mini_racer.__file__).parent.glob("*.so"):
        ctypes.CDLL(library)  # V8 is loaded but not started, since it has threads


def keep_compiled_templates(folder):
    """Compiling the theme is a third of a small build. Jinja checks each template's source."""
    from jinja2 import FileSystemBytecodeCache
    from sphinx import jinja2glue

    cache = FileSystemBytecodeCache(str(folder))
    jinja2glue.SandboxedEnvironment = partial(jinja2glue.SandboxedEnvironment, bytecode_cache=cache)


def next_relay(listener, environment):
    """Returns only in a fork, once for each command."""
    commands = 0
    while True:
        if (commands := commands + 1) > COMMANDS:
            os.execve(sys.executable, sys.orig_argv, environment)
        if sys.stdin in select.select([listener, sys.stdin], [], [])[0]:
            sys.exit()  # the tests have ended
        relay, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return relay
        relay.close()
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def watch(pid, relay):
    """Tell the relay how its command ends. If the relay is killed first, kill the command."""

    def kill_with_relay():
        with contextlib.suppress(OSError):
            relay.recv(1)
        importlib.import_module("chalkbook.core.processes").kill_family(pid)

    with contextlib.suppress(OSError):
        killer = threading.Thread(target=kill_with_relay)
        killer.start()
        relay.sendall(b"%d\n" % pid)
        relay.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    killer.join()
    os._exit(0)


def use_warm_workers(address):
    """Fork the kernel server and the watcher of `serve` too, and share the tests' painter."""
    from chalkbook.core import processes

    real = processes.python_command
    relay = [sys.executable, "-IS", str(Path(__file__).with_name("relay.py"))]
    forkers = {KERNEL_SERVER: address.with_name("kernels"), WATCHER: address}

    def python_command(module):
        command = real(module)
        return [*relay, str(forkers[module]), *command[-2:]] if module in forkers else command

    def paint(chart):
        with socket.socket(socket.AF_UNIX) as painter:
            painter.connect(str(address.with_name("painter")))
            painter.sendall(json.dumps(chart).encode() + b"\n")
            return json.load(painter.makefile("rb"))

    processes.python_command, processes.PAINTER.ask = python_command, paint
    processes.start_early = lambda: None  # there are no imports to wait for


def run_as_python(arguments):
    match arguments:
        case ["-m", module, *_]:
            sys.path.insert(0, str(Path.cwd()))
            sys.argv = arguments[1:]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case ["-c", code, *rest]:
            sys.path.insert(0, "")
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case [script, *_]:
            sys.path.insert(0, str(Path(script).parent))
            sys.argv = arguments
            runpy.run_path(script, run_name="__main__")


def read_at_start(environment):
    return {name: value for name, value in environment.items() if not name.startswith(READ_LATER)}


def main():
    """The forker forks a process for each relay, which forks the command and watches it."""
    del sys.path[0]
    sys.path_importer_cache.pop(__file__, None)
    listener, ours = socket.socket(fileno=int(sys.argv[1])), dict(os.environ)
    address = Path(listener.getsockname())
    warm_up(address)

    with next_relay(listener, ours) as relay, relay.makefile("rb") as request:
        _, streams, _, _ = socket.recv_fds(relay, 1, 3)
        arguments, folder, theirs = marshal.load(request)
        pid = os.fork()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        if pid:
            os.closerange(0, 3)
            watch(pid, relay)

    os.setpgid(0, 0)
    os.chdir(folder)
    if read_at_start(theirs) != read_at_start(ours):
        os.execve(sys.executable, [sys.executable, *arguments], theirs)
    for name in ours.keys() - theirs.keys():
        del os.environ[name]
    os.environ.update(theirs)
    use_warm_workers(address)
    run_as_python(arguments)


if __name__ == "__main__":
    main()
