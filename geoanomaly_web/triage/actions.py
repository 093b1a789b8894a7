"""The form behind every button that changes cases, on the queue and on a case's page."""

from uuid import UUID

from django import forms
from django.db import transaction
from django.db.models import Count, Min, QuerySet

from detectors.core.words import Verdict
from geoanomaly_web.accounts.access import Request, owned
from geoanomaly_web.pages.inputs import cleaned
from geoanomaly_web.triage import verdicts
from geoanomaly_web.triage.cases.reviving import revival_of, revive
from geoanomaly_web.triage.models import Case, Change, LabelSet
from geoanomaly_web.triage.queue import analysts_of


class ActionForm(forms.Form):
    do = forms.ChoiceField(choices=[(name, name) for name in (*Verdict, "reopen", "take", "assign", "comment")])
    note = forms.CharField(required=False)

    def __init__(self, request: Request) -> None:
        super().__init__(request.POST)
        self.user = request.user
        self.fields["assignee"] = forms.ModelChoiceField(analysts_of(request.workspace), required=False)
        self.fields["label_set"] = forms.ModelChoiceField(owned(request, LabelSet), required=False)
        cleaned(self)

    @property
    def is_verdict(self) -> bool:
        return self.cleaned_data["do"] in tuple(Verdict)

    def perform(self, cases: list[Case]) -> UUID | None:
        """Gives the batch that can be undone."""
        gone = [case for case in cases if case.status == Case.Status.GONE]
        revivals = list(filter(None, map(revival_of, gone)))  # before the write lock is taken
        with transaction.atomic():
            for findings, headline in revivals:
                revive(findings, headline)
            return self._change(cases)

    def _change(self, cases: list[Case]) -> UUID | None:
        do, note = self.cleaned_data["do"], self.cleaned_data["note"]
        if do == "comment":
            for case in cases:
                verdicts.comment(case, note, self.user)
            return None
        if do == "reopen":
            return verdicts.reopen(cases, self.user, note)
        if do in ("take", "assign"):
            return verdicts.assign(cases, self.user if do == "take" else self.cleaned_data["assignee"], self.user)
        return verdicts.judge(cases, do, self.user, note, self.cleaned_data["label_set"])


def own_changes(request: Request, batch: UUID | str | None) -> QuerySet[Change]:
    try:
        changes = Change.objects.filter(batch=UUID(str(batch)))
    except ValueError:
        return Change.objects.none()
    return changes.filter(user=request.user, case__source__workspace=request.workspace)


def outcome_of(request: Request, batch: UUID | str | None) -> dict[str, object] | None:
    """What to tell the analyst of their last action, while it can be undone."""
    done = (
        own_changes(request, batch)
        .exclude(before=None)
        .aggregate(cases=Count("*"), first=Min("case"), deed=Min("deed"))
    )
    if not done["cases"]:
        return None
    what = f"case {done['first']}" if done["cases"] == 1 else f"{done['cases']:,} cases"
    return {"batch": batch, "text": f"You {done['deed'].replace(' it', f' {what}', 1)}.", **done}
