"""Find the Chromium, Chrome or Edge that prints the PDF and runs the browser tests."""

import os
import shutil
from pathlib import Path

SETTING = "CHALKBOOK_CHROMIUM"
# Chrome comes first: on recent Ubuntu, a Chromium from elsewhere may be denied its sandbox.
NAMES = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
WINDOWS_PROGRAMS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
PLAYWRIGHT_FOLDERS = ("~/.cache", "~/Library/Caches", "~/AppData/Local")
PLAYWRIGHT_PROGRAMS = ("chrome", "chrome.exe", "*.app/Contents/MacOS/*")


def find_chromium() -> str | None:
    """The program's path. If CHALKBOOK_CHROMIUM is set, no other place is tried."""
    if chosen := os.environ.get(SETTING):
        return shutil.which(chosen)
    candidates = [*NAMES, "microsoft-edge", *_installed(), *_from_playwright()]
    return next(filter(None, map(shutil.which, candidates)), None)


def _installed() -> list[str]:
    apps = [f"Applications/{name}.app/Contents/MacOS/{name}" for name in MAC_APPS]
    mac = [str(Path(top, app).expanduser()) for top in ("/", "~") for app in apps]
    folders = filter(None, map(os.environ.get, WINDOWS_FOLDERS))
    return mac + [str(Path(folder, name)) for folder in folders for name in WINDOWS_PROGRAMS]


def _from_playwright() -> list[str]:
    folders = [Path(folder, "ms-playwright").expanduser() for folder in PLAYWRIGHT_FOLDERS]
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        folders = [Path(chosen)]
    patterns = [f"chromium-*/chrome-*/{name}" for name in PLAYWRIGHT_PROGRAMS]
    found = (path for folder in folders for pattern in patterns for path in folder.glob(pattern))
    return sorted(map(str, found), reverse=True)
