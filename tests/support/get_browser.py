"""Download Playwright's Chromium if this machine has no browser. The tests say if none came."""

import subprocess
import sys

from chalkbook.export.chromium import find_chromium

if find_chromium() is None:
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
