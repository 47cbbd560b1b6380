"""Checks that Qt can start, since Qt itself aborts with a misleading message when it cannot.

Run as a module, it prints the Debian packages that are missing.
"""

import ctypes
import os
import sys
from pathlib import Path

from engine.errors import Problem

# Library → the Debian and Ubuntu package that has it.
ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
}
FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(libraries: dict[str, str]) -> list[str]:
    missing = []
    for library, package in libraries.items() if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def require_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if _has_wayland() else "xcb")
    on_x11 = platform.startswith("xcb")
    if on_x11 and not os.environ.get("DISPLAY"):
        raise Problem("There is no display for the window. The commands need none: see --help.")
    if missing := missing_packages(ALWAYS | FOR_X11 if on_x11 else ALWAYS):
        raise Problem(
            "The window needs system libraries that are missing. On Debian or Ubuntu, run: "
            f"sudo apt install {' '.join(missing)}"
        )
    if on_x11 and not _x_server_answers():
        raise Problem(f"The display {os.environ['DISPLAY']} does not answer.")


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    return socket is not None and Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket).is_socket()


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server resets itself when its last client leaves.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


if __name__ == "__main__":
    print(*missing_packages(ALWAYS | FOR_X11))
