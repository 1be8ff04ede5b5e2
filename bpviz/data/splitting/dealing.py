"""Dealing whole units into splits or folds, so that each gets its share of every stratum."""

from collections.abc import Sequence

import numpy as np

from bpviz.data.splitting.pool import Pool
from bpviz.errors import InputError

# A unit with more than this share of a stratum could tip a split's balance by itself.
_BULKY = 0.05
_LEEWAY = 1.15


def deal(pool: Pool, shares: Sequence[float], seed: int) -> np.ndarray:
    """For each row, 0 for training or the number of its share, from 1. A share's rows do not
    depend on the shares after it."""
    dealer = _Dealer(pool, seed)
    dealer.keep_for_training()
    for share in shares:
        dealer.hold_out(share)
    return dealer.fates[pool.units]


def fold_numbers(pool: Pool, k: int, seed: int) -> np.ndarray:
    """Which of k folds holds each row out. In an ordered pool they run from first to last."""
    count = int(pool.units.max()) + 1
    if not 2 <= k <= count:
        raise InputError(
            f"Cannot make {k} folds from {count:,} separate rows or groups; "
            "ask for at least 2, and no more than there are."
        )
    dealer = _Dealer(pool, seed)
    for _ in range(k - 1):
        dealer.hold_out(1 / k)
    folds = (dealer.fates - 1) % k
    # However uneven the units are, every fold gets at least one.
    for empty in np.flatnonzero(np.bincount(folds, minlength=k) == 0):
        folds[np.argmax(folds == np.bincount(folds).argmax())] = empty
    return (k - 1 - folds if pool.ordered else folds)[pool.units]


class _Dealer:
    """Lumps, the units that are bulky or mix strata, are placed first. The loose units then queue
    so that any stretch of them is a fair sample, and make up what each stratum still lacks."""

    def __init__(self, pool: Pool, seed: int) -> None:
        self.pool, self.sizes = pool, np.bincount(pool.units)
        self.totals, count = np.bincount(pool.strata), len(self.sizes)
        random = np.random.default_rng(seed)
        self.order = np.arange(count)[::-1] if pool.ordered else random.permutation(count)
        self.rarest_first = np.lexsort((random.random(len(self.totals)), self.totals))
        self.strata = np.empty(count, np.int16)
        self.strata[pool.units] = pool.strata
        self.lumps = self._find_lumps()
        self.holdings = self._holdings()
        self.fates, self.free = np.zeros(count, np.int32), np.ones(count, bool)
        self.dealt: list[float] = []
        self.lumps_held = np.zeros(len(self.totals))  # their rows so far, by stratum
        self.queue = self._queue()

    def keep_for_training(self) -> None:
        """The last unit, the last of each class, and any too large to do without."""
        pool, count = self.pool, len(self.sizes)
        order = np.concatenate([self.queue, self.order[self.lumps[self.order]]])
        self.free[order[-1]] = False
        if not pool.ordered:
            self.free &= self.sizes <= len(pool.rows) * max(0.1, 3 / count)
        if pool.classes is not None:
            rank = np.empty(count, np.intp)
            rank[order] = np.arange(count)
            # A unit that is kept anyway serves every class that it holds.
            rank[~self.free] = count - 1
            last = np.full(pool.classes.max() + 1, -1)
            np.maximum.at(last, pool.classes, rank[pool.units])
            self.free[order[last]] = False

    def hold_out(self, share: float) -> None:
        self.dealt.append(share)
        if not share:
            return
        held = np.zeros(len(self.totals))
        if self.holdings:
            held = self._place_lumps(share / (1 - sum(self.dealt[:-1])))
            self.lumps_held += held
            self.queue = self._queue()
        queue = self.queue[self.free[self.queue]]
        lacking = max(share * len(self.pool.rows) - held.sum(), (share * self.totals - held).max())
        middles = self.sizes[queue].cumsum() - self.sizes[queue] / 2
        self._take(queue[: np.searchsorted(middles, lacking, "right")])
        self._include_the_rarest()
        if not (self.fates == len(self.dealt)).any():
            self._take((queue if queue.size else self.order[self.free[self.order]])[:1])

    def _take(self, units: np.ndarray) -> None:
        self.fates[units], self.free[units] = len(self.dealt), False

    def _find_lumps(self) -> np.ndarray:
        pool, lumps = self.pool, np.zeros(len(self.sizes), bool)
        if len(self.sizes) < len(pool.rows) and not pool.ordered:
            lumps = self.sizes > np.maximum(_BULKY * self.totals[self.strata], 1)
            lumps[pool.units[self.strata[pool.units] != pool.strata]] = True
        return lumps

    def _holdings(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each stratum, the lumps that hold some of it, in order, and how many of its rows."""
        if not self.lumps.any():
            return []
        pool, count = self.pool, len(self.sizes)
        rows = self.lumps[pool.units]
        keys = pool.strata[rows].astype(np.int64) * count + np.argsort(self.order)[pool.units[rows]]
        keys, amounts = np.unique(keys, return_counts=True)
        ends = np.searchsorted(keys, np.arange(1, len(self.totals)) * count)
        units = self.order[keys % count]
        return list(zip(np.split(units, ends), np.split(amounts, ends), strict=True))

    def _place_lumps(self, share_of_rest: float) -> np.ndarray:
        """The rarest stratum chooses first. What one misses by, the next makes up."""
        undecided, fate, owed = self.free.copy(), len(self.dealt), 0.0
        # A lump that is taken for one stratum brings its other rows along.
        room = _LEEWAY * share_of_rest * self.sizes[self.lumps & (self.fates == 0)].sum()
        for units, amounts in (self.holdings[stratum] for stratum in self.rarest_first):
            fates = self.fates[units]
            owed += share_of_rest * amounts[(fates == 0) | (fates == fate)].sum()
            owed -= amounts[fates == fate].sum()
            candidates = np.flatnonzero(undecided[units])
            chosen = candidates[_adding_up_to(owed, amounts[candidates])]
            sizes = self.sizes[units[chosen]]
            chosen = chosen[sizes.cumsum() - sizes / 2 <= room]
            room -= self.sizes[units[chosen]].sum()
            self._take(units[chosen])
            owed -= amounts[chosen].sum()
            undecided[units] = False
        return np.array([rows[self.fates[units] == fate].sum() for units, rows in self.holdings])

    def _queue(self) -> np.ndarray:
        """Each loose unit's place is how far through its own stratum it comes, from 0 to 1."""
        order = self.order[~self.lumps[self.order]]
        if len(self.totals) == 1 or not order.size:
            return order
        by_stratum = np.argsort(self.strata[order], kind="stable")
        stratum, size = self.strata[order[by_stratum]], self.sizes[order[by_stratum]]
        loose = np.bincount(stratum, size, len(self.totals))
        ahead = self.lumps_held - (loose.cumsum() - loose)
        place = np.empty(len(order))
        place[by_stratum] = (size.cumsum() - size / 2 + ahead[stratum]) / self.totals[stratum]
        # Ties between strata fall to the shuffle, so that no class is always first.
        return order[np.argsort(place + np.arange(len(order)) * (1e-9 / len(order)))]

    def _include_the_rarest(self) -> None:
        """A rare class whose share rounds to nothing still gets one unit, if it has three."""
        pool, present = self.pool, self.rarest_first[self.totals[self.rarest_first] > 0]
        if pool.classes is None or self.totals[present[0]] > len(pool.rows) / len(present) / 2:
            return
        holds = np.zeros(len(self.sizes), bool)
        holds[pool.units[pool.strata == present[0]]] = True
        if holds.sum() >= 3 and not (self.fates[holds] == len(self.dealt)).any():
            spare = self.order[(holds & self.free)[self.order]]
            self._take(spare[np.argsort(self.sizes[spare], kind="stable")[:1]])


def _adding_up_to(wanted: float, amounts: np.ndarray) -> np.ndarray:
    """A mask of the first amounts that fit, and then of the least if that comes closer."""
    chosen = np.zeros(len(amounts), bool)
    while (fitting := np.flatnonzero(~chosen & (amounts <= 1.25 * wanted))).size:
        taken = fitting[: max(np.searchsorted(amounts[fitting].cumsum(), wanted, "right"), 1)]
        chosen[taken] = True
        wanted -= amounts[taken].sum()
    if (closer := np.flatnonzero(~chosen & (amounts < 2 * wanted))).size:
        chosen[closer[amounts[closer].argmin()]] = True
    return chosen
