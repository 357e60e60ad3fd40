"""What every call from outside passes first: its key, its origin, and the limits."""

import json
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from studies.errors import InputError
from studies.live.lifecycle import key_hash
from studies.models import Experiment
from studies.rate import RateLimit

BODY_BYTES = 1_000_000
VISITOR_RATE = RateLimit(per_second=5, burst=100)
KEY_RATE = RateLimit(per_second=1_000, burst=10_000)

Call = Callable[[Experiment, dict[str, Any]], dict[str, Any]]
View = Callable[..., HttpResponse]


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.response = JsonResponse({"error": reason}, status=status)
        if status == 429:
            self.response["Retry-After"] = "2"


def limit_rate(limit: RateLimit, caller: object) -> None:
    if not limit.allows(caller, time.monotonic()):
        raise Refusal(429, f"Over {limit.per_second:,} requests a second. Wait, then send again.")


def from_page(call: Call) -> View:
    """For the script, which has the public key. Its replies must say nothing of stored data."""

    @csrf_exempt
    @never_cache
    @require_http_methods(["POST", "OPTIONS"])
    @wraps(call)
    def view(request: HttpRequest, key: str) -> HttpResponse:
        experiment = Experiment.objects.filter(public_key=key).first()
        origin = request.headers.get("Origin", "")
        response: HttpResponse
        if request.method == "OPTIONS":
            response = HttpResponse(status=204)
        elif experiment is None:
            # 410 tells an outbox to give up its events.
            response = Refusal(410, "No experiment has this key.").response
        elif origin not in experiment.origins:
            response = Refusal(403, "Add this site to the experiment's allowed origins.").response
        else:
            response = _answer(call, request, experiment, experiment.public_key)
        # Any page may read a refusal: one that it could not read would look like an outage.
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Allow-Headers"] = "Content-Type"
        response["Access-Control-Expose-Headers"] = "Retry-After"
        response["Access-Control-Max-Age"] = "7200"
        return response

    return view


def from_server(call: Call) -> View:
    """The server key travels in a header alone, where no log of addresses can pick it up."""

    @csrf_exempt
    @never_cache
    @require_POST
    @wraps(call)
    def view(request: HttpRequest) -> HttpResponse:
        key = request.headers.get("Authorization", "").rpartition(" ")[2]
        experiment = Experiment.objects.filter(server_key_hash=key_hash(key)).first()
        if experiment is None:
            response = Refusal(401, "Send the server key as Authorization: Bearer KEY.").response
            response["WWW-Authenticate"] = "Bearer"
            return response
        return _answer(call, request, experiment, key_hash(key))

    return view


def _answer(call: Call, request: HttpRequest, experiment: Experiment, caller: str) -> HttpResponse:
    try:
        limit_rate(KEY_RATE, caller)
        return JsonResponse(call(experiment, _body(request)))
    except InputError as error:
        return Refusal(400, str(error)).response
    except Refusal as refusal:
        return refusal.response


def _body(request: HttpRequest) -> dict[str, Any]:
    content = request.read(BODY_BYTES + 1)
    if len(content) > BODY_BYTES:
        raise Refusal(413, f"The body is over {BODY_BYTES:,} bytes. Send smaller batches.")
    if not content:
        raise InputError("The body is empty. Send JSON, with a Content-Length header.")
    try:
        body = json.loads(content)
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    except RecursionError:
        raise InputError("The body is nested too deeply.") from None
    if not isinstance(body, dict):
        raise InputError('The body must be a JSON object, such as {"events": [...]}.')
    return body
