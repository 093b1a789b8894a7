import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms

from detectors.core.errors import InputError
from detectors.core.recipe import zone_named
from detectors.readers import FORMATS, ROLES, Mapping

MAIN_ROLES = ("time", "entity", "action")
RECOGNISE = ("", "Recognise it")
KINDS = {
    "activity": "Activity: each entity's hours",
    "records": "Records: each row by itself",
    "traces": "Traces: each sequence of calls",
}


class MappingForm(forms.Form):
    """The columns' roles come beside these fields, as `role=ROLE:COLUMN`, since a log names its own columns."""

    format = forms.ChoiceField(
        choices=[
            RECOGNISE,
            *sorted(((name, each.title) for name, each in FORMATS.items()), key=lambda pair: pair[1].lower()),
        ],
        required=False,
    )
    kind = forms.ChoiceField(choices=[RECOGNISE, *KINDS.items()], required=False, label="What is scored")
    timezone = forms.CharField(
        label="Time zone",
        widget=forms.TextInput({"list": "zones", "autocomplete": "off"}),
        help_text="Of times that name none, and of working hours.",
    )
    year = forms.IntegerField(
        min_value=1970, max_value=2200, required=False, help_text="Of the first line, if times name none."
    )
    day_first = forms.NullBooleanField(
        required=False,
        label="Date order",
        widget=forms.Select(
            choices=[
                (None, "Recognise it"),
                (True, "Day first: 03/04 is 3 April"),
                (False, "Month first: 03/04 is 4 March"),
            ]
        ),
    )
    pattern = forms.CharField(
        required=False,
        strip=False,
        widget=forms.TextInput(
            {"class": "mono", "spellcheck": "false", "placeholder": r"(?P<time>\S+ \S+) (?P<user>\S+) (?P<action>\w+)"}
        ),
        help_text="For any other text log: a regular expression whose named groups are the columns.",
    )
    merge_names = forms.BooleanField(required=False, help_text=r"ALICE, alice and CORP\alice are one.")
    # The mapping that the roles on the page were shown for.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_timezone(self) -> str:
        try:
            return zone_named(self.cleaned_data["timezone"]).key
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def mapping(self, roles: list[str]) -> Mapping:
        given = self.cleaned_data
        fields: dict[str, Any] = {name: given[name] or None for name in ("format", "kind", "year", "pattern")}
        mapping = Mapping(**fields, **{name: given[name] for name in ("timezone", "day_first", "merge_names")})
        if mapping.pattern:
            mapping = replace(mapping, format=None)
        shown: dict[str, Any] = {}
        with suppress(ValueError, TypeError):
            shown = dict(json.loads(given["shown"]))
        # Roles that were picked for another format, kind or pattern would only be in the way.
        if shown.get("pattern") != mapping.pattern or any(
            getattr(mapping, name) not in (None, shown.get(name)) for name in ("format", "kind")
        ):
            return mapping
        chosen = {column: role for role, _, column in (each.partition(":") for each in roles)}
        main: dict[str, Any] = {role: _holder(role, chosen, shown.get(role)) for role in MAIN_ROLES}
        return replace(mapping, roles={column: role for column, role in chosen.items() if role in ROLES}, **main)


def _holder(role: str, chosen: dict[str, str], before: str | None) -> str | None:
    """Of two columns with a role that only one can have, the one that has just been given it."""
    holders = [column for column, its in chosen.items() if its == role]
    return min(holders, key=lambda column: column == before, default=None)
