"""The HTTP service and its workbench."""

import socket

import uvicorn

from spanlore.apps.server.app import application
from spanlore.apps.server.guard import is_loopback
from spanlore.apps.server.project import Project
from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError

__all__ = ["Project", "listening", "run"]
_WARM_UP = Document("Ada Lovelace wrote to Charles Babbage.")


def listening(host: str, port: int, token: str | None) -> socket.socket:
    """Before the model loads, so that a mistake shows at once."""
    if not token and not is_loopback(host):
        raise SpanloreError(f"other machines could reach {host!r}. Pass --token, or set SPANLORE_TOKEN.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise SpanloreError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or every reply waits 40 ms
    return listener


def run(project: Project, listener: socket.socket, token: str | None) -> None:
    config = uvicorn.Config(application(project, token), log_level="warning", access_log=False, ws="none")
    project.extract.submit([_WARM_UP])  # a model builds much on first use, and nobody need wait for that
    try:
        uvicorn.Server(config).run(sockets=[listener])
    finally:
        project.tasks.close()
