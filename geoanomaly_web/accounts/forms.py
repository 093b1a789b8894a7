from django import forms
from django.contrib.auth.forms import UserCreationForm

from geoanomaly_web.accounts.models import Invitation, Role, User, Workspace


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"email": "Mail address"}
        help_texts = {"username": "", "email": "Optional. Used to reset your password."}


class MailAddressForm(forms.ModelForm):
    """Asks for the password, because whoever controls the address can reset it."""

    password = forms.CharField(label="Your password", widget=forms.PasswordInput, strip=False)

    class Meta:
        model = User
        fields = ["email"]
        labels = {"email": "Mail address"}

    def clean_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class InvitationForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["email", "role"]
        labels = {"email": "Mail address"}
        help_texts = {
            "role": "Viewers read. Analysts also upload, judge and tune. "
            "Administrators also manage people, notifications, retention and erasure."
        }


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda role: Role(int(role)))


class WorkspaceForm(forms.ModelForm):
    class Meta:
        model = Workspace
        fields = ["name"]
