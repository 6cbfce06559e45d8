"""The `chalkbook` command. Each subcommand imports what it needs, so that start-up stays short."""

import argparse
import gc
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

from chalkbook.core import processes
from chalkbook.core.platforms import print_any_character
from chalkbook.core.storage import cache_folder
from chalkbook.patches import jupyter_cache

OUTPUTS = ("slides", "pdf", "notebooks")


def build(arguments: argparse.Namespace) -> int:
    started = time.perf_counter()
    root = arguments.folder.resolve()
    if arguments.clean or not cache_folder(root / "_build").exists():
        processes.start_early()

    from chalkbook.commands.project import open_book

    outputs = [name for name in OUTPUTS if {name, "all"} & set(arguments.to)]
    chosen: dict[str, Any] = {"chalkbook_outputs": outputs} if outputs else {}
    with open_book(root, clean=arguments.clean, **chosen) as app:
        app.build()
    if app.statuscode:
        print("The build failed: see above.", file=sys.stderr)
    else:
        print(f"Built in {time.perf_counter() - started:.1f} s: {root / '_build/html/index.html'}")
    return app.statuscode


def serve(arguments: argparse.Namespace) -> int:
    from chalkbook.commands.serve.server import serve

    return serve(arguments.folder.resolve(), arguments.port)


def check(arguments: argparse.Namespace) -> int:
    from chalkbook.commands.check import check

    return check(arguments.paths, arguments.step)


def problems(arguments: argparse.Namespace) -> int:
    from chalkbook.commands.problems import write_problems

    root = arguments.folder.resolve()
    return write_problems(root, arguments.seed, arguments.out, arguments.chapters)


def new(arguments: argparse.Namespace) -> int:
    from chalkbook.commands.starter import create

    return create(arguments.folder)


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(prog="chalkbook", description="Build a Jupyter Book 1 project.")
    commands = main.add_subparsers(required=True, metavar="COMMAND")
    book = argparse.ArgumentParser(add_help=False)
    book.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this folder"
    )

    command = commands.add_parser("build", parents=[book], help="build into DIR/_build/html")
    command.add_argument("--clean", action="store_true", help="use nothing from earlier builds")
    command.add_argument(
        "--to",
        action="append",
        default=[],
        choices=[*OUTPUTS, "all"],
        help="also make this output, inside the site; may be repeated",
    )
    command.set_defaults(run=build)

    command = commands.add_parser("serve", parents=[book], help="rebuild on save, and reload")
    command.add_argument("--port", type=int, default=8000, help="default: 8000; 0 for a free one")
    command.set_defaults(run=serve)

    command = commands.add_parser("check", help="test the mathematics, without building")
    command.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="a page or folder; default: the book"
    )
    command.add_argument(
        "--step",
        action="append",
        default=[],
        metavar="TEX",
        help="test this line of a derivation; may be repeated",
    )
    command.set_defaults(run=check)

    command = commands.add_parser("problems", parents=[book], help="write a problem set and key")
    command.add_argument("--seed", type=int, required=True, metavar="N", help="picks the numbers")
    command.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    command.add_argument(
        "--chapters", nargs="+", action="extend", default=[], help="by file, title or number"
    )
    command.set_defaults(run=problems)

    command = commands.add_parser("new", help="start a small course that builds and publishes")
    command.add_argument("folder", type=Path, metavar="DIR", help="nothing in it is overwritten")
    command.set_defaults(run=new)
    return main


def written_to(arguments: argparse.Namespace) -> list[Path]:
    """The folders that the command writes to, for the message when a disk is full."""
    if arguments.run is check:
        return [Path.cwd()]
    book = arguments.folder.resolve()
    if arguments.run is new:
        return [book]
    return [book / "_build", arguments.out.resolve() if arguments.run is problems else book]


def main() -> None:
    print_any_character()
    arguments = parser().parse_args()
    # A script's background job starts with Ctrl-C ignored, and is often ended with `kill`.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # Closing the terminal must end the cells' programs too, unless the command is under nohup.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    jupyter_cache.leave_unloaded()
    gc.set_threshold(200_000)  # a build makes millions of objects and little garbage
    try:
        status = arguments.run(arguments)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        status = 130
    except Exception as error:
        if os.environ.get("CHALKBOOK_DEBUG"):
            raise
        from chalkbook.commands.project import describe

        print(describe(error, *written_to(arguments)), file=sys.stderr)
        status = 1
    gc.freeze()  # Python would otherwise walk them all on its way out
    sys.exit(status)
