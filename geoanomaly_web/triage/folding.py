"""Cases that are alike take one row of the queue, and one verdict."""

from dataclasses import dataclass

from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery

from geoanomaly_web.triage.models import Case

FEWEST_TO_FOLD = 4
# A case that only a verdict opened is a guess. Judged unread with a fold, it would raise more guesses.
IS_RAISED = Q(cause=Case.Cause.FEEDBACK)


@dataclass(frozen=True)
class Fold:
    key: int
    size: int
    newest: int  # a verdict on the row leaves out the cases that were opened after it was drawn

    def __str__(self) -> str:
        return f"{self.key}:{self.newest}"


def in_fold(cases: QuerySet[Case], key: int) -> QuerySet[Case]:
    return cases.filter(~IS_RAISED, fold=key)


def folded(cases: QuerySet[Case]) -> tuple[QuerySet[Case], dict[int, Fold]]:
    """The cases with each fold cut down to its most urgent one; and the folds, by the id of that case."""
    foldable = cases.filter(~IS_RAISED)
    most_urgent = foldable.filter(fold=OuterRef("fold")).order_by("-priority").values("pk")[:1]
    large = foldable.order_by().values("fold").annotate(size=Count("*")).filter(size__gte=FEWEST_TO_FOLD)
    rows = large.annotate(newest=Max("pk")).annotate(lead=Subquery(most_urgent))
    folds = {lead: Fold(*fold) for lead, *fold in rows.values_list("lead", "fold", "size", "newest")}
    return cases.filter(Q(pk__in=folds) | IS_RAISED | ~Q(fold__in=[fold.key for fold in folds.values()])), folds
