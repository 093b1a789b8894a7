from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect, render

from geoanomaly_web.accounts.access import Request, allow
from geoanomaly_web.accounts.forms import MailAddressForm
from geoanomaly_web.accounts.models import Role


@allow(get=Role.VIEWER, post=Role.VIEWER)
def account(request: Request) -> HttpResponse:
    address = MailAddressForm(request.POST if "email" in request.POST else None, instance=request.user)
    password = PasswordChangeForm(request.user, request.POST if "old_password" in request.POST else None)
    for form in (address, password):
        if form.is_valid():
            update_session_auth_hash(request, form.save())
            messages.success(request, "Saved.")
            return redirect("accounts:account")
    return render(request, "accounts/account.html", {"address": address, "password": password})
