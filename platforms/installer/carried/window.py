"""What the Start menu and a double click run. There is no console, so a failure gets a box."""

import ctypes
import io
import sys
import traceback

_ERROR_ICON = 0x10
_MOST_LETTERS = 1500

# The shortcut has this name too. Without it the taskbar would show, and pin, a bare Python.
ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("bpviz.window")
sys.stderr = said = io.StringIO()
sys.argv[1:] = ["open", "--", *sys.argv[1:]]
try:
    from bpviz.__main__ import main

    main()
except SystemExit as end:
    failed = bool(end.code)
except Exception:
    traceback.print_exc()
    failed = True
# The one thing that a window which closed well may have left to say.
rescued = [line for line in said.getvalue().splitlines() if line.startswith("The autosave failed")]
if words := said.getvalue() if failed else "\n".join(rescued):
    ctypes.windll.user32.MessageBoxW(None, words[-_MOST_LETTERS:], "bpviz", _ERROR_ICON)
sys.exit(failed)
