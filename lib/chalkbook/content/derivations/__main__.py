"""Check pages, or single steps, without building the book. Run it in the book's folder."""

import argparse
import sys
from pathlib import Path

from chalkbook.content.derivations.blocks import Block, derivation_steps
from chalkbook.content.derivations.citations import Results
from chalkbook.content.derivations.markdown import read_blocks
from chalkbook.content.derivations.sources import Sources
from chalkbook.content.derivations.verdicts import problems
from chalkbook.core.platforms import print_any_character


def main() -> int:
    print_any_character()
    parser = argparse.ArgumentParser(
        prog="python -m chalkbook.content.derivations", description=__doc__
    )
    parser.add_argument("pages", nargs="*", type=Path, help="default: all that _toc.yml lists")
    parser.add_argument("--step", action="append", help="a line of a derivation; may be repeated")
    arguments = parser.parse_args()
    try:
        book = Sources(Path.cwd())
        chosen = {str(path.resolve()): read_blocks(path.resolve()) for path in arguments.pages}
    except (OSError, ImportError, UnicodeError) as error:
        parser.error(str(error))
    if arguments.step:
        steps = [s._replace(reason="given") for s in derivation_steps(arguments.step, 1)]
        chosen["--step"] = [Block("derivation", steps, source="--step")]
    book.pages |= chosen
    book.results = Results(book.pages)
    tested = failed = 0
    for page in chosen or book.pages:
        verdicts = book.judge(page)
        tested += sum(verdict["tested"] and not verdict["problem"] for verdict in verdicts)
        for place, message in problems(book.pages[page], verdicts):
            failed += 1
            print(f"{place}: {message}\n")
    print(f"Steps that hold: {tested}. Problems: {failed}.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
