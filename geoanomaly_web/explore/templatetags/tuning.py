"""Words and figures that depend on the model."""

from django import template

from geoanomaly_web.pages.templatetags.figures import one_in
from geoanomaly_web.training.models import TrainedModel

register = template.Library()
WINDOW_NOUNS = {"1h": "hour", "1d": "day"}


@register.simple_tag
def item_noun(trained: TrainedModel) -> str:
    kind = trained.recipe["kind"]
    return WINDOW_NOUNS.get(trained.recipe["window"], "window") if kind == "activity" else kind.removesuffix("s")


@register.filter
def rarity(score: float, trained: TrainedModel) -> str:
    return one_in(score) if trained.calibrated else f"score {score:.2f}"


@register.filter
def percent(share: float | None) -> str:
    return f"{share:.0%}" if isinstance(share, int | float) else "–"
