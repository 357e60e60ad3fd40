"""The HTTP client, for a running server or for the site in this process."""

from collections.abc import Callable, Iterable
from typing import Any

import httpx
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest


def client_for(url: str | None = None) -> httpx.Client:
    if url:
        return httpx.Client(base_url=url, timeout=60, trust_env=False)
    handler = WSGIHandler()

    # Without the handler's start and end signals, which would close the caller's database.
    def site(environ: Any, start_response: Callable[..., Any]) -> Iterable[bytes]:
        response = handler.get_response(WSGIRequest(environ))
        start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
        return [response.getvalue()]

    transport = httpx.WSGITransport(site)
    return httpx.Client(base_url="https://localhost", transport=transport, trust_env=False)
