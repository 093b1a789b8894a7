"""The signals that `auto` weighs. Each file holds how some are found and how they are told."""

from detectors.features.activity.signals import (
    amounts,
    clock,
    dormancy,
    mix,
    novelty,
    persistence,
    probes,
    rise,
    sensitive,
    sign_ins,
    travel,
)

SIGNALS = {
    signal.name: signal
    for signal in (
        amounts.BURST,
        amounts.FAILURES,
        amounts.VOLUME,
        amounts.VARIETY,
        novelty.NEW_VALUE,
        novelty.NEW_ACTION,
        mix.MIX,
        clock.ODD_HOUR,
        clock.ODD_DAY,
        rise.RISE,
        sign_ins.BREAK_IN,
        sign_ins.SPRAY,
        travel.TRAVEL,
        dormancy.DORMANT,
        probes.PROBES,
        persistence.PERSISTENCE,
        sensitive.SENSITIVE,
    )
}
