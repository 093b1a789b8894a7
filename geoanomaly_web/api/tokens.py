"""The page where members make and revoke their tokens."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.access import Request, allow, fetch, owned
from geoanomaly_web.accounts.models import Membership, Role
from geoanomaly_web.api.models import Scope, Token


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "scopes"]

    def __init__(self, membership: Membership, data: Any = None) -> None:
        super().__init__(data, instance=Token(membership=membership))
        self.fields["scopes"] = forms.MultipleChoiceField(
            choices=[(scope.value, scope.label) for scope in Scope if scope.role <= membership.role],
            widget=forms.CheckboxSelectMultiple,
        )


@allow(get=Role.VIEWER, post=Role.VIEWER)
def tokens(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.membership, request.POST or None), None
    if form.is_valid():
        secret = form.instance.issue()
        text = f"Made the API token {form.instance.name} ({', '.join(form.instance.scopes)})"
        audit.record(request.workspace, request.user, audit.Topic.ACCESS, text)
        form = TokenForm(request.membership)
    return render(request, "api/tokens.html", {"form": form, "secret": secret, "tokens": _visible(request)})


@allow(post=Role.VIEWER)
def revoke(request: Request, token_id: int) -> HttpResponse:
    token = fetch(request, _visible(request), token_id)
    token.delete()
    audit.record(request.workspace, request.user, audit.Topic.ACCESS, f"Revoked the API token {token.name}")
    return redirect("api:tokens")


def _visible(request: Request) -> QuerySet[Token]:
    every = owned(request, Token).select_related("membership__user").order_by("pk")
    return every if request.membership.is_administrator else every.filter(membership=request.membership)
