"""What the participant's forms share."""

from functools import cached_property
from typing import Any

from crispy_forms.helper import FormHelper
from django import forms
from django.core.validators import MaxLengthValidator


class CrispyForm(forms.Form):
    """The page supplies the form element and its buttons."""

    @cached_property
    def helper(self) -> FormHelper:
        helper = FormHelper()
        helper.form_tag = False
        helper.disable_csrf = True
        helper.include_media = False
        return helper


def text_field(longest: int, rows: int = 0, **options: Any) -> forms.CharField:
    """With max_length the browser would cut pasted text in silence; this gives a message."""
    widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput()
    return forms.CharField(widget=widget, validators=[MaxLengthValidator(longest)], **options)
