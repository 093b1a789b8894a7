import math
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.validators import validate_email

from geoanomaly_web.notifications.models import Destination


class DestinationForm(forms.ModelForm):
    one_in = forms.IntegerField(
        label="Only cases rarer than 1 in",
        min_value=1,
        max_value=10**18,
        required=False,
        help_text="Leave it empty to hear of every new case.",
    )
    field_order = ["target", "wants_cases", "one_in"]

    class Meta:
        model = Destination
        fields = ["target", "wants_cases", "wants_digest", "wants_trouble"]
        labels = {
            "target": "Mail address or webhook URL",
            "wants_cases": "New cases",
            "wants_digest": "A daily digest",
            "wants_trouble": "Trouble",
        }
        help_texts = {
            "target": "A Slack incoming webhook works as it is.",
            "wants_trouble": "Failed jobs, refused models, silent feeds and jumps in rejected lines.",
        }

    def clean_target(self) -> str:
        target = self.cleaned_data["target"]
        if Destination(target=target).is_webhook:
            try:
                parts = urlsplit(target)
                usable = parts.hostname and parts.port != 0 and not parts.username
            except ValueError:
                usable = False
            if not usable:
                raise forms.ValidationError("Give a URL with a host, and no user name or password in front of it.")
        else:
            validate_email(target)
            if not settings.CAN_SEND_MAIL:
                raise forms.ValidationError("This installation sends no mail yet: set EMAIL_URL and restart.")
        return target

    def save(self, commit: bool = True) -> Destination:
        self.instance.level = math.log10(self.cleaned_data["one_in"] or 1)
        return super().save(commit)
