import multiprocessing
import os
import signal
import threading
from argparse import ArgumentParser
from multiprocessing.connection import wait
from typing import Any

from django.core.management.base import BaseCommand
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from studyproject.management.commands.serve import add_address
from studyproject.serving import end_with_parent


def load_site(target: str) -> Any:
    """Runs in each server process, which must not keep the port once its parent is killed."""
    from studyproject.wsgi import application

    def watch(parent: Any) -> None:
        wait([parent.sentinel])
        os._exit(0)

    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()
    return application


class Command(BaseCommand):
    help = "The web server alone. `serve` starts this; it ends when its standard input closes."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        end_with_parent(lambda: signal.raise_signal(signal.SIGTERM))
        Granian(
            "studyproject.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=min(os.cpu_count() or 1, 4),
            blocking_threads=4,
            backlog=8192,
            backpressure=4096,
            respawn_failed_workers=True,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
        ).serve(target_loader=load_site)
