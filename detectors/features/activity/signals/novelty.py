"""A value that is new or rare for the entity: a host, a country, an action."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.reasons import Selector
from detectors.core.schema import ADDRESS, COUNTRY
from detectors.features.activity import phrases
from detectors.features.activity.addresses import NETWORK, networks
from detectors.features.activity.codes import firsts, numbered
from detectors.features.activity.findings import SEPARATOR, Finding, Signal, findings, notable
from detectors.features.activity.history import History
from detectors.features.activity.peers import MOST_GROUPS
from detectors.features.activity.scene import SUCCEEDED, Scene
from detectors.features.activity.windows import Cells

# The sorts of new value: nobody has used it, none of the entity's peers has, or more than such a share of them have.
PEER_SHARES = np.array([0, 0.03, 0.1, 0.3])
SORTS = len(PEER_SHARES) + 2
FADE = 0.5 ** (1 / 2)  # a day, for the count of everyone's new values
REPLACES = 0.4  # of a day's windows
ONE = np.float32(1)


def rarities(history: History, cells: Cells) -> Floats:
    """For each cell: its strength; the entity's earlier windows with the value, and with any; and its other users.

    The chance of a new value is how often the entity takes one up, times how seldom anyone's is of so rare a sort.
    """
    pair, owner, value = cells.pairs
    values, pairs = history.ledgers(cells)
    keys, circle = numbered(value * (MOST_GROUPS + 1) + history.group[owner])
    circles = history.memory.pairs(
        f"peers with {cells.name}", values.places[keys // (MOST_GROUPS + 1)], keys % (MOST_GROUPS + 1)
    )
    users, peer_users = values.column("entities"), circles.column("entities")
    used, learnt, hold = pairs.columns("value", "used", "learnt", "hold")
    seen, taken = history.entities.columns(cells.name, "windows", "new values")
    members = history.memory.totals(f"members with {cells.name}", MOST_GROUPS + 1)
    everyone = history.memory.totals(f"new {cells.name}", SORTS + 1)  # by sort; the last is the number of windows
    trusted = history.trusted[cells.item].astype(np.float32)
    opens = firsts(cells.item) * trusted
    strength, uses, past, others = figures = np.zeros((4, len(pair)), np.float32)
    for day in cells.days:
        p, who = pair[day], cells.entity[day]
        past[day] = n = seen[who]
        rate = (taken[who] + 0.5) / (n + 0.5 * float((everyone[-1] + 1) / (everyone[:-1].sum() + 1)))
        familiar = learnt[p] * (rate + 1 / (n + 1))
        rare = np.flatnonzero(familiar < 0.1)
        at, q = rare + day.start, p[rare]
        uses[at], group = used[q], history.group[who[rare]]
        others[at] = users[value[q]] - (uses[at] > 0)
        peer_share = (peer_users[circle[q]] - (uses[at] > 0)) / np.maximum(members[group], 1)
        sort = (others[at] > 0) + np.searchsorted(PEER_SHARES, peer_share)
        as_rare = np.cumsum(everyone[:-1] + 1) / (everyone[:-1].sum() + SORTS)
        newcomer = history.newcomer[cells.item[at]]
        strength[at] = -np.log10(familiar[rare] + np.minimum(rate[rare] + newcomer, 1) * as_rare[sort])

        lesson = trusted[day].copy()
        lesson[rare] = history.held_lesson(cells.item[at], strength[at], hold, q)
        np.add.at(seen, who, opens[day])
        np.add.at(used, p, trusted[day])
        new = np.flatnonzero((uses[at] == 0) & (trusted[at] > 0))
        q, first = np.unique(q[new], return_index=True)
        new, entity = rare[new[first]], owner[q]
        # A value that fills the entity's day has taken the old one's place, as a new laptop does.
        filled = used[q] / (seen[entity] - n[new] + 2)
        lesson[new] = np.clip(2 * filled**2 * (filled > REPLACES), lesson[new], 1)
        hold[q[filled > REPLACES]] = 0
        np.add.at(learnt, p, lesson)
        np.add.at(users, value[q], ONE)
        np.add.at(peer_users, circle[q], ONE)
        np.add.at(members, history.group[np.unique(entity[n[new] == 0])], 1)
        adopted = lesson[new] * (n[new] > 0)  # on a first day all is new
        np.add.at(taken, entity, adopted)
        everyone *= FADE
        everyone += np.append(np.bincount(sort[np.searchsorted(rare, new)], adopted, SORTS), opens[day] @ (n > 0))
    return figures


def _rare_values(history: History, cells: Cells, subject: str) -> pl.DataFrame:
    """One finding for an item, with its rarest values. Several at once are stronger."""
    figures = rarities(history, cells)
    at = notable(figures[0])
    rows = pl.DataFrame(dict(zip(("strength", "uses", "past", "others"), figures[:, at], strict=True)))
    rows = rows.with_columns(item=cells.item[at], value=cells.values.gather(cells.value[at]))
    rows = rows.filter(pl.col("strength") > pl.max("strength").over("item") - 0.5)
    if subject == NETWORK:
        rows = rows.join(_addresses_in(rows, history), on=["item", "value"]).sort("item", "address")
    named = (
        pl.col("value").unique(maintain_order=True).append(pl.col("address")) if subject == NETWORK else pl.col("value")
    )
    rows = rows.group_by("item").agg(
        pl.max("strength", "past", "uses", "others"), named=named, many=pl.n_unique("value")
    )
    return findings(
        rows,
        item="item",
        strength=pl.col("strength") + 2 * pl.col("many").log10(),
        subject=pl.lit(subject),
        detail=pl.col("named").list.join(SEPARATOR),
        observed="uses",
        low="others",
        high="past",
    )


def _addresses_in(rows: pl.DataFrame, history: History) -> pl.DataFrame:
    """A network is no column of the events, so its finding names the addresses in it too."""
    cells = next(cells for cells in history.windows.categories if cells.name == ADDRESS)
    at = np.isin(cells.item, rows["item"].to_numpy())
    addresses = cells.values.gather(cells.value[at])
    return pl.DataFrame({"item": cells.item[at], "value": networks(addresses), "address": addresses})


def find_values(history: History) -> Iterator[pl.DataFrame]:
    """A new place brings a new address, network and country at once: the rarest of them speaks for all."""
    if tables := [_rare_values(history, cells, cells.name) for cells in history.windows.categories]:
        found = pl.concat(tables).sort("strength", descending=True, maintain_order=True)
        place = pl.col("subject").is_in([ADDRESS, NETWORK, COUNTRY])
        yield found.filter(~place)
        yield found.filter(place).unique("item", keep="first", maintain_order=True)


def find_actions(history: History) -> Iterator[pl.DataFrame]:
    yield _rare_values(history, history.windows.successes, "action")


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    shown, noun = found.values, phrases.noun(found.subject)
    values = scene.actions(shown) if found.subject == "action" else {found.subject: shown}
    if found.subject == NETWORK:
        values = {ADDRESS: [value for value in shown if "/" not in value]}
        shown = [value for value in shown if "/" in value]
    several = len(shown) > 1
    what = f"{phrases.counted(len(shown), noun) if several else noun} {phrases.listed(shown)}"
    past = phrases.counted(found.high, f"active {phrases.window(scene.recipe.span)}")
    if found.observed:
        text = f"Rare use of {what}: in {'at most ' * several}{found.observed:,.0f} of {past} before"
    else:
        text = f"First use of {what}" + (f" in {past}" if found.high else "")
    alone = "" if found.low else f"; nobody else has used {'them' if several else 'it'}"
    return text + alone, scene.select(values | SUCCEEDED)


NEW_VALUE = Signal(
    "new value", "A new or rare host, address, country or other value", find_values, tell, echo=0.8, firsts=True
)
NEW_ACTION = Signal("new action", "A new or rare action", find_actions, tell, weight=1.2, firsts=True)
