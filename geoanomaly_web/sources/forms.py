from django import forms

from geoanomaly_web.sources.models import Source

CENTURY = 36_500


class NameForm(forms.ModelForm):
    class Meta:
        model = Source
        fields = ["name"]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.instance.workspace.sources.filter(name=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another source has this name.")
        return name


class WatchForm(forms.Form):
    pattern = forms.RegexField(
        r"^[^/\\]*$",
        strip=True,
        max_length=200,
        required=False,
        label="Take the files named",
        help_text="Such as * or auth.log*. Leave it blank to stop watching.",
        error_messages={"invalid": "Give a pattern for the files' names, not a path."},
    )


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        min_value=1,
        max_value=CENTURY,
        required=False,
        label="Days to keep events",
        help_text="Blank keeps them for good.",
    )


class EraseForm(forms.Form):
    entity = forms.CharField(label="Name, as the queue shows it")
