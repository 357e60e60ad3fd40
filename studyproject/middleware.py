"""Participants' pages use no cookie, session or user, so they leave the middleware early."""

from django.http import HttpRequest, HttpResponse
from django.urls import resolve
from django.utils import translation

from studyproject.request_size import View, refusal_of


def without_sessions(the_rest: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        # The rest also adds the slash that a copied link has lost.
        if not request.path_info.startswith("/p/") or request.path_info.count("/") < 3:
            return the_rest(request)
        request.get_host()  # Refuses a host name that is not ours.
        translation.deactivate()
        match = request.resolver_match = resolve(request.path_info)
        response = refusal_of(request) or match.func(request, **match.kwargs)
        response["Content-Length"] = len(response.content)
        return response

    return middleware
