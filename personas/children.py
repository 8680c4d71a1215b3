"""Starting a child process in the same way on every system."""

import subprocess
import sys
from typing import Any


def beyond_ctrl_c() -> dict[str, Any]:
    """Options of `Popen` that keep the terminal's Ctrl-C from a child, even while it starts. We end it ourselves."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"process_group": 0}
