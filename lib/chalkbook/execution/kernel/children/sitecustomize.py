"""Python runs this as it starts, in each process that a cell starts, so its reads count too."""

import contextlib
import os
import sys

sys.path.remove(os.path.dirname(__file__))  # noqa: PTH120
with contextlib.suppress(ImportError):  # another Python, which lacks chalkbook
    from chalkbook.execution.kernel.tracking import SCRATCH, Tracker

    Tracker(os.environ[SCRATCH]).start()

# Give the system's own module of this name its turn.
_this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _this
