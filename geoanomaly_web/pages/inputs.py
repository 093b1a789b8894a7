"""Read what a request brings, where the page has no place to show a form's errors."""

from typing import Any

from django import forms

from detectors.core.errors import InputError


def cleaned(form: forms.Form) -> dict[str, Any]:
    for name, errors in form.errors.items():
        raise InputError(f"{name.replace('_', ' ').capitalize()}: {errors[0]}")
    return form.cleaned_data


def ids_in(texts: list[str]) -> list[int]:
    """Those that could be a row's id."""
    return [int(text) for text in texts if text.isdecimal() and len(text) < 19]
