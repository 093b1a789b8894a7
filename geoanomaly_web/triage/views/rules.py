"""The Tune page's tab of suppression rules."""

from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone

from geoanomaly_web.accounts.access import Request, allow, fetch
from geoanomaly_web.accounts.models import Role
from geoanomaly_web.explore.thresholds import IncidentsLost
from geoanomaly_web.pages.paging import page_of
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import rules
from geoanomaly_web.triage.models import Case, Rule

USUAL_LIFE, LONGEST_LIFE = timedelta(days=30), timedelta(days=731)
TOPICS = {"records": "Field", "traces": "Run of calls"}


def hour_field(label: str, hours: range) -> forms.Field:
    choices = [("", "any time"), *((hour, f"{hour:02}:00") for hour in hours)]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=int, empty_value=None, required=False)


class RuleForm(forms.Form):
    entity = forms.CharField(required=False, max_length=500, help_text="As the queue spells it. Empty: anyone.")
    action = forms.CharField(
        required=False,
        max_length=500,
        help_text="Hides an item only if nothing else is strange about it. Empty: whatever is strange.",
    )
    from_hour, to_hour = hour_field("From", range(24)), hour_field("To", range(1, 25))
    reason = forms.CharField(max_length=500)
    expires = forms.DateField(label="Last day", widget=forms.DateInput({"type": "date"}))

    def __init__(self, source: Source, data: Any = None, **initial: Any) -> None:
        super().__init__(data, initial={"expires": timezone.now().date() + USUAL_LIFE, **initial})
        self.source = source
        self.fields["entity"].label = source.entity_noun.capitalize()
        self.fields["action"].label = TOPICS.get(source.kind, "Action")

    def clean_expires(self) -> datetime:
        day: date = self.cleaned_data["expires"]
        today = timezone.localdate(timezone=(zone := ZoneInfo(self.source.timezone)))
        if not today <= day <= today + LONGEST_LIFE:
            raise forms.ValidationError("Choose a day from today to two years ahead.")
        return datetime.combine(day, time.max, zone)

    def clean(self) -> None:
        entity, action, start, end = map(self.cleaned_data.get, ("entity", "action", "from_hour", "to_hour"))
        if (start is None) != (end is None) or (start is not None and start == end):
            raise forms.ValidationError("Give two different hours, or neither.")
        if not entity and not action:
            raise forms.ValidationError("Name who or what to suppress. Hours alone would hide everyone's attacks.")

    def rule(self) -> Rule:
        return Rule(source=self.source, **self.cleaned_data)


@allow(get=Role.VIEWER, post=Role.ANALYST)
def all_rules(request: Request, source_id: int) -> HttpResponseBase:
    source, preview = fetch(request, Source, source_id), None
    form = RuleForm(source, entity=request.GET.get("entity"), action=request.GET.get("action"))
    if request.method == "POST" and (form := RuleForm(source, request.POST)).is_valid():
        try:
            if request.POST.get("save") == _previewed(form):
                rules.save_rule(form.rule(), request.user, "accept_losses" in request.POST)
                messages.success(request, "The rule is in force. What it hides stays in view under Suppressed.")
                return redirect("triage:rules", source.pk)
        except IncidentsLost as refusal:
            messages.error(request, str(refusal))
        preview = rules.preview(form.rule())
    hidden = Count("cases", filter=Q(cases__status=Case.Status.SUPPRESSED))
    listed = source.rules.annotate(hidden=hidden).select_related("user").order_by("-pk")
    context = {"source": source, "trained": source.active_model, "form": form, "page": page_of(request, listed)}
    return render(
        request, "triage/rules.html", context | {"preview": preview, "previewed": preview and _previewed(form)}
    )


@allow(post=Role.ANALYST)
def end(request: Request, rule_id: int) -> HttpResponseBase:
    rules.end_rule(rule := fetch(request, Rule, rule_id), request.user)
    messages.success(request, "The rule has ended, and what it hid is coming back to the queue.")
    return redirect("triage:rules", rule.source_id)


def _previewed(form: RuleForm) -> str:
    """The Save button carries this, so a rule that was edited after its preview is previewed again."""
    return str(form.rule())
