"""Django's own sign-in and password reset, in our frame."""

from django.conf import settings
from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy


class SignIn(views.LoginView):
    template_name = "accounts/login.html"
    extra_context = {"title": "Sign in"}


class AskForReset(SuccessMessageMixin, views.PasswordResetView):
    template_name = "accounts/forgotten.html"
    email_template_name = "accounts/reset.txt"
    extra_email_context = {"site_url": settings.PUBLIC_URL}
    title = "Reset your password"
    success_url = reverse_lazy("accounts:login")
    success_message = "If an account has that address, a link is on its way to it."

    def get_context_data(self, **context: object) -> dict[str, object]:
        return super().get_context_data(**context) | ({} if settings.CAN_SEND_MAIL else {"form": None})


class Reset(SuccessMessageMixin, views.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("accounts:login")
    success_message = "Your password is changed."
