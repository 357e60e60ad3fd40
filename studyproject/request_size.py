"""Refuses a form by its declared length, before Django would spool its files to disk."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from studies.formats.limits import MB, UPLOAD_BYTES

View = Callable[[HttpRequest], HttpResponse]
WITH_FILES = "multipart/form-data"
# Django parses only these. The views that take JSON read no more than their own limits.
FORMS = (WITH_FILES, "application/x-www-form-urlencoded")


def refuse_large_forms(the_rest: View) -> View:
    """Must follow the middleware that finds the user, since only researchers upload files."""

    def middleware(request: HttpRequest) -> HttpResponse:
        return refusal_of(request) or the_rest(request)

    return middleware


def refusal_of(request: HttpRequest) -> HttpResponse | None:
    declared = request.headers.get("Content-Length", "")
    length = int(declared) if declared.isdecimal() else 0
    if request.content_type not in FORMS or length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return None
    user = getattr(request, "user", None)
    if request.content_type == WITH_FILES and user and user.is_staff:
        if length <= UPLOAD_BYTES:
            return None
        text = _("The files of one upload may hold %d MB. Compress them with gzip, or split them.")
        text %= UPLOAD_BYTES // MB
    else:
        text = _("A form may hold %d MB. Go back and shorten it or, to upload, sign in again.")
        text %= settings.DATA_UPLOAD_MAX_MEMORY_SIZE // MB
    context = {"heading": _("That is too large"), "text": text}
    return render(request, "participation/notice.html", context, status=413)
