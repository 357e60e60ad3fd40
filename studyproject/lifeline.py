"""Ending a process with its parent, however abruptly that ends. Loaded before Django is set up."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from multiprocessing.connection import wait
from typing import Any


def end_with_parent(end: Callable[[], object] = lambda: os._exit(0)) -> None:
    """The parent holds our standard input open, so its end closes it."""

    def watch() -> None:
        while os.read(0, 1024):
            pass
        end()

    threading.Thread(target=watch, daemon=True).start()


def load_site(target: str) -> Any:
    """Runs in each of the web server's processes, which must not keep the port as orphans."""
    from studyproject.wsgi import application

    def watch(parent: Any) -> None:
        wait([parent.sentinel])
        os._exit(0)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()
    return application
