"""How quickly the service answers programs, and the workbench a reviewer."""

import json

from benchmarks.inputs import raw_text
from benchmarks.jobs.speed import int8, small_model
from benchmarks.models import trained
from benchmarks.runner import arms


def latency(run):
    turns = run.size(40)
    documents = max(run.size(10_000), 2 * turns + 1)  # one is left to come next after the last turn
    arguments = (small_model(run), raw_text(run, "ai", "test"), documents, turns)
    return json.loads(run.python("benchmarks.scripts.workbench_latency", *arguments)["stdout"])


def quick_model(run):
    """The quicker the model, the more the service's own work shows."""
    return int8(run, small_model(run), "--max-loss", 0.05)


def service(run, size):
    model = quick_model(run) if size == "small" else int8(run, trained(run, "music"), "--max-loss", 0.05)
    arguments = (model, raw_text(run, "music", "test"), run.size(2000))
    return json.loads(run.python("benchmarks.scripts.service_load", *arguments)["stdout"])


def routes(run, documents):
    arguments = (quick_model(run), raw_text(run, "ai", "test"), run.size(documents))
    return json.loads(run.python("benchmarks.scripts.route_times", *arguments)["stdout"])


JOBS = {
    "speed-workbench": arms(latency),
    "speed-service": arms(service, ("small", "base")),
    "speed-routes": arms(routes, (200, 2000)),
}
