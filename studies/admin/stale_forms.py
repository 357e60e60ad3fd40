"""A form that was opened before a teammate's change must not undo that change."""

import hashlib

from django import forms
from django.utils.translation import gettext as _

SEEN = "seen"


def remember_initial(form: forms.BaseForm) -> None:
    """Add a hidden field that stands for what the form showed."""
    shown = [form.get_initial_for_field(field, name) for name, field in form.fields.items()]
    digest = hashlib.sha256(repr(shown).encode()).hexdigest()
    form.fields[SEEN] = forms.CharField(widget=forms.HiddenInput, required=False, initial=digest)


def refuse_if_stale(form: forms.BaseForm) -> None:
    stale = form.cleaned_data.get(SEEN) not in (None, "", form.fields[SEEN].initial)
    # Sent twice, a form is stale the second time, but then it changes nothing.
    if stale and form.changed_data != [SEEN]:
        raise forms.ValidationError(
            _(
                "This was changed after you opened the page, so nothing was saved. Copy what you "
                "typed, and open the page again."
            )
        )
