"""Forms that change a model's recipe. Their fields come from the declared parameters and from its features."""

from dataclasses import replace
from functools import partial
from typing import Any

from django import forms

from detectors.core.errors import InputError
from detectors.core.parameters import Parameter
from detectors.core.recipe import Recipe, window_length
from detectors.core.words import DETECTOR_NAMES, MAP_NAMES, TRANSFORM_NAMES, Kind
from detectors.model import Model
from detectors.pipeline import parameters_of

DETECTORS = {
    "auto": "the rarest of many signals",
    "gaussian": "a bell curve for each feature",
    "multivariate": "one tilted bell for all",
    "cluster": "fixed-width clusters",
    "knn": "nearest neighbours",
    "svm": "one-class SVM",
}
SYMBOLS = {"nu": "ν (nu)", "gamma": "γ (gamma)", "k": "k"}


def choices_of(names: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def checked_by(parse: Any, value: Any) -> None:
    try:
        parse(value)
    except InputError as error:
        raise forms.ValidationError(str(error)) from None


class DetectorForm(forms.Form):
    """The detector and its parameters; all else stays as the model has it."""

    detector = forms.ChoiceField(choices=[(name, f"{name}: {DETECTORS[name]}") for name in DETECTOR_NAMES])

    def __init__(self, model: Model, data: Any = None, detector: str | None = None) -> None:
        chosen = data.get("detector") if data else detector
        detector = chosen if chosen in DETECTOR_NAMES else model.recipe.detector
        super().__init__(data, initial=model.recipe.to_json() | {"detector": detector})
        self.model, self.parameters = model, parameters_of(replace(model.recipe, detector=detector))
        self.fields.update({parameter.name: self._field_for(parameter) for parameter in self.parameters})

    def _field_for(self, parameter: Parameter) -> forms.Field:
        given = self.model.recipe.settings.get(parameter.name)
        default = parameter.default or (None if given else self.model.detector.fitted.get(parameter.name))
        return forms.FloatField(
            required=False,
            label=SYMBOLS.get(parameter.name),
            help_text=parameter.help,
            initial=given and f"{given:.15g}",
            validators=[partial(checked_by, parameter.parse)],
            widget=forms.NumberInput({"placeholder": f"{default:.4g} by default" if default else "the default"}),
        )

    @property
    def parameter_fields(self) -> list[forms.BoundField]:
        return [self[parameter.name] for parameter in self.parameters]

    @property
    def recipe(self) -> Recipe:
        given = self.cleaned_data
        settings = {p.name: p.parse(given[p.name]) for p in self.parameters if given[p.name] is not None}
        return replace(self.model.recipe, detector=given["detector"], settings=settings)


class RecipeForm(DetectorForm):
    """Every choice. A feature's fields go by its number, since its name is text from a log."""

    map = forms.ChoiceField(
        choices=choices_of(MAP_NAMES),
        label="Feature map",
        help_text="auto takes logarithms of heavy-tailed numbers; standard only rescales; none takes them as they are.",
    )
    window = forms.CharField(
        max_length=10, validators=[partial(checked_by, window_length)], help_text="Such as 15m, 1h, 6h or 1d."
    )

    def __init__(self, model: Model, numbers: list[str], data: Any = None) -> None:
        super().__init__(model, data)
        recipe, self.switches = model.recipe, model.features.switches()
        if recipe.kind != Kind.ACTIVITY:
            del self.fields["window"]
        group_of = {action: group for group, actions in recipe.groups.items() for action in actions}
        actions = {*group_of, *model.features.actions} - (recipe.groups.keys() - group_of.keys())
        self.can_group = bool(actions)
        self.names = list(dict.fromkeys([*self.switches, *group_of]))
        for number, name in enumerate(self.names):
            if name in self.switches:
                self._add(f"use-{number}", forms.BooleanField, f"Use {name}", name not in recipe.off)
            if name in self.switches and name in numbers:
                transforms = [("", "as the map decides"), *choices_of(TRANSFORM_NAMES)]
                now = recipe.transforms.get(name)
                self._add(f"transform-{number}", forms.ChoiceField, f"Transform {name}", now, choices=transforms)
            if name in actions:
                self._add(f"group-{number}", forms.CharField, f"Group for {name}", group_of.get(name), max_length=60)

    def _add(self, key: str, kind: type[forms.Field], label: str, initial: Any, **options: Any) -> None:
        self.fields[key] = field = kind(required=False, initial=initial, **options)
        field.widget.attrs["aria-label"] = label

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "about": self.switches.get(name, "Counted in its group")}
            | {part: self[key] for part in ("use", "transform", "group") if (key := f"{part}-{number}") in self.fields}
            for number, name in enumerate(self.names)
        ]

    def _given(self, part: str) -> dict[str, Any]:
        keys = {name: f"{part}-{number}" for number, name in enumerate(self.names)}
        return {name: self.cleaned_data[key] for name, key in keys.items() if key in self.cleaned_data}

    def clean(self) -> None:
        if self.switches and not any(self._given("use").values()):
            raise forms.ValidationError("Leave at least one feature on.")

    @property
    def recipe(self) -> Recipe:
        groups: dict[str, list[str]] = {}
        for action, group in self._given("group").items():
            if group:
                groups.setdefault(group, []).append(action)
        return replace(
            super().recipe,
            map=self.cleaned_data["map"],
            window=self.cleaned_data.get("window", self.model.recipe.window),
            off=[name for name, is_on in self._given("use").items() if not is_on],
            transforms={name: transform for name, transform in self._given("transform").items() if transform},
            groups=groups,
        )
