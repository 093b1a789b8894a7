"""From an item's findings, and what each signal added to its strangeness, to its reasons."""

from collections.abc import Iterator

import numpy as np

from detectors.core.points import Floats
from detectors.core.reasons import Reason
from detectors.core.schema import FEATURE
from detectors.features.activity import phrases
from detectors.features.activity.evidence import FINDINGS
from detectors.features.activity.findings import Finding
from detectors.features.activity.scene import Scene
from detectors.features.activity.signals import SIGNALS
from detectors.features.activity.signals.sensitive import SENSITIVE, weight_of

UNLIKE_EVERYONE = "unlike everyone"
MOST_REASONS, SLIGHT_SHARE = 5, 0.04


def reasons_of(scene: Scene, contributions: Floats, actions: list[str]) -> list[Reason]:
    """`contributions` has a figure for each signal, and then one for the count of each of `actions`."""
    found = [Finding(**stored) for stored in scene.item[FINDINGS] or []]
    weights = contributions.copy()
    weights[list(SIGNALS).index(SENSITIVE.name)] = weight_of(found, contributions.sum())
    shares = weights / (weights.sum() or 1)
    reasons = list(_of_signals(scene, [finding for finding in found if not finding.crowd], shares))
    if contributions[len(SIGNALS) :].sum() > 1 and not any(finding.crowd for finding in found):
        told = {reason.subject for reason in reasons}
        reasons += (
            reason for reason in _of_counts(scene, shares[len(SIGNALS) :], actions) if reason.subject not in told
        )
    reasons.sort(key=lambda reason: -reason.share)
    kept = [
        reason
        for rank, reason in enumerate(reasons)
        if rank == 0 or (rank < MOST_REASONS and reason.share >= SLIGHT_SHARE) or reason.signal == SENSITIVE.name
    ]
    if kept or found:
        return kept or [_told(found[0], 1, scene)]
    return [Reason(f"{scene.events} {scene.within}; nothing unusual", 1, "ordinary", "", scene.select())]


def _of_signals(scene: Scene, found: list[Finding], shares: Floats) -> Iterator[Reason]:
    """A signal's share is split among its findings."""
    share_of = dict(zip(SIGNALS, shares.tolist(), strict=False))
    for name in dict.fromkeys(finding.signal for finding in found):
        signal, share, own = SIGNALS[name], share_of[name], [finding for finding in found if finding.signal == name]
        parts = [finding.strength * (max(signal.echo, 0.1) if rank else 1) for rank, finding in enumerate(own)]
        for finding, part in zip(own, parts, strict=True):
            yield _told(finding, share * part / sum(parts), scene)


def _told(finding: Finding, share: float, scene: Scene) -> Reason:
    signal = SIGNALS[finding.signal]
    text, selector = signal.tell(finding, scene)
    if finding.crowd:
        text += f". Many others changed in the same way ({finding.crowd:,} in one day)"
    subject = finding.values[0] if finding.subject == "action" and finding.detail else finding.subject or ""
    feature = subject if FEATURE + subject in scene.item else None
    return Reason(text, share, signal.name, phrases.field(subject) if signal.by_subject else "", selector, feature)


def _of_counts(scene: Scene, shares: Floats, actions: list[str]) -> Iterator[Reason]:
    done = [actions[place] for place in np.argsort(-shares) if scene.item[FEATURE + actions[place]]][:2]
    if done:
        counts = " and ".join(phrases.times(scene.item[FEATURE + action], action) for action in done)
        text = f"{counts} {scene.within}, which is rare for anyone here"
        yield Reason(text, float(shares.sum()), UNLIKE_EVERYONE, done[0], scene.select(scene.actions(done)), done[0])
