from typing import Any

from django import forms

from detectors.core.words import DETECTOR_NAMES, Verdict
from geoanomaly_web.explore.recipe_forms import choices_of
from geoanomaly_web.explore.thresholds import LONGEST_REASON


class ThresholdForm(forms.Form):
    score = forms.FloatField(required=False)  # blank: the model's default
    reason = forms.CharField(required=False, max_length=LONGEST_REASON)
    accept_losses = forms.BooleanField(required=False)


class BudgetForm(forms.Form):
    budget = forms.FloatField(min_value=0, max_value=1e9)


class ReviewVerdictForm(forms.Form):
    number = forms.IntegerField(min_value=1, max_value=10**9)
    place = forms.IntegerField(min_value=0, max_value=10**9)
    verdict = forms.ChoiceField(choices=choices_of(tuple(Verdict)))


class ComparisonForm(forms.Form):
    BASES = {
        "verdicts": "Verdicts: malicious against expected",
        "incidents": "Verdicts: malicious against all the rest",
        "file": "A truth file",
    }

    detectors = forms.MultipleChoiceField(
        choices=choices_of(DETECTOR_NAMES), initial=DETECTOR_NAMES, widget=forms.CheckboxSelectMultiple
    )
    basis = forms.ChoiceField(label="Measure on", choices=BASES, initial="verdicts", widget=forms.RadioSelect)
    truth = forms.FileField(
        label="Truth file",
        required=False,
        help_text="A CSV of the hostile items: entity and start, row, or entity. All others count as ordinary.",
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("truth"):
            given["basis"] = "file"
        elif given.get("basis") == "file" and "truth" not in self.errors:
            self.add_error("truth", "Choose the file.")
        return given
