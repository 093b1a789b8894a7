"""The two ways to get an account: the first-account link, and an invitation."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts import people
from geoanomaly_web.accounts.first_account import make_owner, opens_setup
from geoanomaly_web.accounts.forms import AccountForm

PASSWORD_BACKEND = settings.AUTHENTICATION_BACKENDS[-1]


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not opens_setup(token):
        raise PermissionDenied("This link creates the first account only, and it is wrong or has been used.")
    form = AccountForm(request.POST or None)
    if form.is_valid():
        make_owner(user := form.save(commit=False))
        login(request, user, PASSWORD_BACKEND)
        return redirect("/")
    return render(request, "accounts/door.html", {"form": form, "title": "Create the first account"})


@login_not_required
def join(request: Any, token: str) -> HttpResponse:
    if not (invitation := people.invitation_of(token)):
        raise PermissionDenied("This invitation is wrong, used or expired. Ask for a new one.")
    form = (
        None
        if request.user.is_authenticated
        else AccountForm(request.POST or None, initial={"email": invitation.email})
    )
    if request.method == "POST" and (not form or form.is_valid()):
        people.accept(invitation, user := form.save(commit=False) if form else request.user)
        login(request, user, PASSWORD_BACKEND)
        return redirect(f"/?workspace={invitation.workspace_id}")
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation, "title": "Join"})
