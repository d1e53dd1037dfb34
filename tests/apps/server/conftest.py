import re
import subprocess
import sys

import pytest


@pytest.fixture
def serve(tmp_path):
    """Starts `spanlore serve` on a free loopback port. Returns the process and its address."""
    running = []

    def start(*arguments):
        options = ("--port", 0, "--reviews", tmp_path / "reviews.sqlite")
        command = [sys.executable, "-m", "spanlore", "serve", *map(str, (*arguments, *options))]
        running.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        told = []
        for line in running[-1].stderr:
            if address := re.search(r"http://\S+/", line):
                return running[-1], address[0]
            told.append(line)
        pytest.fail("".join(told))

    yield start
    for process in running:
        process.kill()
        process.communicate()
