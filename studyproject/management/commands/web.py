import os
import socket
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.core.management.base import BaseCommand
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from studyproject.lifeline import end_with_parent, load_site
from studyproject.serving import add_address, is_on_a_network


class Command(BaseCommand):
    help = "The web server alone. `serve` starts this; it ends when its standard input closes."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        server = Granian(
            "studyproject.wsgi:application",
            address=host if ":" in host else socket.gethostbyname(host),
            port=port,
            interface=Interfaces.WSGI,
            workers=min(os.cpu_count() or 1, 4),
            blocking_threads=4,
            backlog=8192,
            backpressure=4096,
            respawn_failed_workers=True,
            workers_kill_timeout=3,
            log_level=LogLevels.error,
        )
        # At once, to free the port: whatever is not yet acknowledged will be sent again.
        end_with_parent()
        server.serve(target_loader=partial(load_site, is_on_a_network(host)))
