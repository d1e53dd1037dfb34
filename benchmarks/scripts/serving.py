"""`spanlore serve` in a process of its own, for the length of a block."""

import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager


@contextmanager
def served(*arguments):
    """Gives the process and its port on the loopback address."""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "-m",
            "spanlore",
            "serve",
            *arguments,
            "--port",
            "0",
            "--reviews",
            f"{folder}/reviews.sqlite",
        ]
        with subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True) as server:
            try:
                yield (
                    server,
                    next(int(found[1]) for line in server.stderr if (found := re.search(r":(\d+)/", line))),
                )
            finally:
                server.terminate()
