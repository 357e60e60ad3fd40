"""The web server and the workers, run together and restarted if they die."""

import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock, Timeout

from studies.errors import InputError
from studies.jobs.waiting import start_command
from studyproject.database import create_first_administrator

# Two, so that one long job does not hold up every other.
WORKERS = 2
UNUSED_STATIC_FILES = ["*.map", "*.rtl.*", "bootstrap-*", "bootstrap.css", "bootstrap*.js"]


@contextmanager
def sole_server(host: str, port: int) -> Iterator[None]:
    try:
        lock = FileLock(settings.DATA / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"SeekLab is already serving from {settings.DATA}.") from None
    with lock:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            raise InputError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
            ) from None
        yield


def serve(host: str, port: int, links: Sequence[tuple[str, str]] = ()) -> None:
    """Run until interrupted, printing the links (label, path) once the site answers."""
    with sole_server(host, port):
        call_command(
            "collectstatic", interactive=False, verbosity=0, ignore_patterns=UNUSED_STATIC_FILES
        )
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = settings.SEEKLAB_URL or f"http://{f'[{local}]' if ':' in local else local}:{port}"
        commands = [("web", "--host", host, "--port", str(port))]
        commands += [("worker", "--attached")] * WORKERS
        children = [start_command(*command) for command in commands]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            wait_until_listening(local, port, lambda: children[0].poll() is None)
            if password := create_first_administrator():
                print(f"Sign in as admin with the password {password} (shown once).", flush=True)
            for label, path in [*links, ("Admin", "/admin/")]:
                print(f"{label}: {address}{path}", flush=True)
            connection.close()
            print("Press Ctrl+C to stop.", file=sys.stderr)
            while True:
                time.sleep(0.5)
                for index, child in enumerate(children):
                    if child.poll() is not None:
                        print(f"Restarting the {commands[index][0]} process.", file=sys.stderr)
                        children[index] = start_command(*commands[index])
        except KeyboardInterrupt:
            pass
        finally:
            for child in children:
                child.communicate()


def wait_until_listening(host: str, port: int, alive: Callable[[], bool]) -> None:
    while alive():
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.05)
        else:
            return
    raise InputError("The web server stopped as it started. Its error is above.")
