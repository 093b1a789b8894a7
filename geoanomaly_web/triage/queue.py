"""Which cases the queue lists and in what order, as its URL says."""

from datetime import UTC, datetime, time
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import F, Q, QuerySet
from django.http import QueryDict

from geoanomaly_web.accounts.models import Role, User, Workspace
from geoanomaly_web.triage.folding import in_fold
from geoanomaly_web.triage.models import Case, Change
from geoanomaly_web.triage.models.labels import VERDICTS

Status = Case.Status
LISTED = [Status.OPEN, Status.JUDGED, Status.SUPPRESSED]
# A column, and whether it falls.
SORTS = {
    "priority": ("priority", True),
    "rarest": ("score", True),
    "newest": ("start", True),
    "oldest": ("start", False),
    "who": ("entity", False),
}
LARGEST_ID = 2**63 - 1


def id_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=LARGEST_ID, widget=forms.HiddenInput)


def day_field() -> forms.DateField:
    return forms.DateField(widget=forms.DateInput({"type": "date"}))


class QueueFilter(forms.Form):
    """A value that cannot be read is left out, and is named among the form's errors."""

    q = forms.CharField(label="Search", max_length=600, widget=forms.SearchInput)
    source = forms.ChoiceField()
    assignee = forms.ChoiceField()
    verdict = forms.ChoiceField(choices=[("", "Any verdict"), *VERDICTS])
    since = day_field()
    until = day_field()
    unfolded = forms.BooleanField()
    status = forms.ChoiceField(choices=[(name, name) for name in (*LISTED, "all")], widget=forms.HiddenInput)
    sort = forms.ChoiceField(choices=[(name, name) for name in SORTS], widget=forms.HiddenInput)
    fold, moved_by, rule = id_field(), id_field(), id_field()

    def __init__(self, query: QueryDict, workspace: Workspace, user: User) -> None:
        super().__init__(query)
        self.user, self.sources = user, list(workspace.sources.order_by("name"))
        self.analysts = list(analysts_of(workspace))
        people = [
            ("me", "Mine"),
            ("nobody", "Unassigned"),
            *((each.pk, each) for each in self.analysts if each != user),
        ]
        self.fields["assignee"] = forms.ChoiceField(choices=[("", "Anyone's"), *people])
        self.fields["source"] = forms.ChoiceField(choices=[("", "All sources"), *((s.pk, s) for s in self.sources)])
        for field in self.fields.values():
            field.required = False

    @cached_property
    def given(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def query(self) -> str:
        """The filter as a query string, to carry from the queue to a case and back."""
        return urlencode(self.given)

    @property
    def shown_status(self) -> str:
        return self.given.get("status") or (Status.JUDGED if "verdict" in self.given else Status.OPEN)

    @property
    def shown_sort(self) -> str:
        return self.given.get("sort", "priority")

    @property
    def source_ids(self) -> list[int]:
        return [int(self.given["source"])] if "source" in self.given else [source.pk for source in self.sources]

    @property
    def is_narrowed(self) -> bool:
        return bool(self.given.keys() - {"source", "status", "sort", "unfolded"})

    @property
    def folds(self) -> bool:
        return self.shown_status == Status.OPEN and not self.given.keys() & {"unfolded", "fold"}

    def matching(self) -> QuerySet[Case]:
        """The cases of any status that pass the other filters."""
        given, cases = self.given, Case.objects.filter(source__in=self.source_ids)
        lookups = {"verdict": "verdict", "moved_by": "moved_by__case", "rule": "rule"}
        cases = cases.filter(**{lookup: given[name] for name, lookup in lookups.items() if name in given})
        if "fold" in given:
            cases = in_fold(cases, given["fold"])
        if whose := given.get("assignee"):
            cases = cases.filter(assignee={"me": self.user, "nobody": None}.get(whose, whose))
        if "since" in given:
            cases = cases.filter(end__gt=datetime.combine(given["since"], time(), UTC))
        if "until" in given:
            cases = cases.filter(start__lte=datetime.combine(given["until"], time.max, UTC))
        for word in given.get("q", "").split()[:8]:
            cases = cases.filter(_mentioning(word))
        return cases

    def cases(self, status: str = "") -> QuerySet[Case]:
        status = status or self.shown_status
        return self.ordered(self.matching().filter(status__in=LISTED if status == "all" else [status]))

    def ordered(self, cases: QuerySet[Case]) -> QuerySet[Case]:
        column, falls = SORTS[self.shown_sort]
        nulls_last = True if column == "start" else None
        return cases.order_by((F(column).desc if falls else F(column).asc)(nulls_last=nulls_last), "pk")

    def beside(self, case: Case, step: int) -> Case | None:
        """The case just after this one in the list, or with a step of -1 the one just before."""
        column, falls = SORTS[self.shown_sort]
        value, is_down = getattr(case, column), step > 0
        beyond = Q(**{column: value, "pk__gt" if is_down else "pk__lt": case.pk})
        if value is not None:
            beyond |= Q(**{f"{column}__{'lt' if falls == is_down else 'gt'}": value})
        if column == "start" and is_down != (value is None):
            beyond |= Q(start__isnull=is_down)
        cases = self.cases(Status.BELOW if case.status == Status.BELOW else "").filter(beyond)
        return cases.first() if is_down else cases.last()


def analysts_of(workspace: Workspace) -> QuerySet[User]:
    members = User.objects.filter(memberships__workspace=workspace, memberships__role__gte=Role.ANALYST)
    return members.order_by("username")


def _mentioning(word: str) -> Q:
    found = Q(entity__icontains=word) | Q(headline__icontains=word)
    found |= Q(pk__in=Change.objects.filter(note__icontains=word).values("case"))
    number = word.removeprefix("#")
    return found | Q(pk=int(number)) if number.isascii() and number.isdigit() and len(number) < 19 else found
