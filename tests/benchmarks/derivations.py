"""How long it takes to check all the book's derivations, with nothing cached."""

import subprocess
import sys
from pathlib import Path

# A new process, since a warm one remembers parsed lines and built worlds.
CHECK = """
import gc, time
from pathlib import Path
from chalkbook.content.derivations.sources import Sources
import numpy, sphinx_external_toc.parsing  # a build has these loaded already

gc.set_threshold(200_000)  # as `chalkbook build` does
started = time.process_time()
book = Sources(Path.cwd())
assert not any(verdict["problem"] for page in book.pages for verdict in book.judge(page))
print(time.process_time() - started)
"""


def check_cold(root=Path(__file__).parents[2]):
    """Seconds of CPU to read the pages, build the worlds and judge every step."""
    return float(subprocess.check_output([sys.executable, "-c", CHECK], cwd=root))


if __name__ == "__main__":
    print(f"{check_cold():.2f} s")
