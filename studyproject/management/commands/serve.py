from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from studyproject.serving import WORKERS, add_address, serve


class Command(BaseCommand):
    help = "Run the site and its workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)
        parser.add_argument(
            "--workers",
            type=int,
            default=WORKERS,
            metavar="N",
            help=f"default: {WORKERS}; 0 leaves the jobs to other machines",
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        serve(host, port, workers=workers)
