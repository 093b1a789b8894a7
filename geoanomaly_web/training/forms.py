from typing import Any

from django import forms

from detectors.core.errors import InputError
from geoanomaly_web.sources.forms import CENTURY
from geoanomaly_web.training.models import Schedule
from geoanomaly_web.training.schedules import PRESETS, checked_cron

OWN_CRON = "cron"


class ScheduleForm(forms.Form):
    preset = forms.ChoiceField(choices={**PRESETS, OWN_CRON: "By a cron line"}, required=False, label="Retrain")
    cron = forms.CharField(
        max_length=100,
        required=False,
        label="Cron line",
        help_text="Such as 30 3 * * 1-5: minute, hour, day, month and weekday.",
    )
    span_days = forms.IntegerField(
        min_value=1,
        max_value=CENTURY,
        required=False,
        label="Days to learn from",
        help_text="Counted back from the latest event. Blank learns from all of them.",
    )

    @staticmethod
    def initial_for(schedule: Schedule) -> dict[str, Any]:
        preset = schedule.cron if schedule.cron in PRESETS else OWN_CRON
        return {"preset": preset, "cron": schedule.cron, "span_days": schedule.span_days}

    def clean_cron(self) -> str:
        if (preset := self.cleaned_data.get("preset", "")) != OWN_CRON:
            return preset
        try:
            return checked_cron(self.cleaned_data["cron"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
