"""From scores and labels in memory to `Steps`, by whichever road is shortest for these rows.

Scores hold no NaN, and labels are booleans. Rows of weight zero count as absent.
"""

from dataclasses import replace

import numpy as np

from fourfold.engine.ordering import pack, split_keys
from fourfold.engine.ranking import Steps
from fourfold.engine.rows import Array, blocks, sample_of
from fourfold.engine.tally import ones, run_starts

_RARE = 25
"""Positives are rare, and ties are few, below one row in this many."""
_MANY = 20_000
"""Below this many rows, looking for a shortcut costs more than it saves."""
_BEYOND_CACHE = 1_000_000
"""Below this many rows, sorting tied scores is quicker than counting them."""
# Slices of these take no memory, and are quicker to make than a new broadcast.
_ONES, _ZEROS = ones(1 << 40), np.broadcast_to(0.0, 1 << 40)
_SLOT_BITS = 12
_FACTORS = np.full(24, 0x9E3779B97F4A7C15, dtype=np.uint64).cumprod()

Scored = tuple[Array, Array, Array]
"""Ascending distinct scores, with the weight of the negatives and of the positives at each."""


def steps_of(scores: Array, labels: Array, weight: Array | None = None) -> Steps:
    if weight is not None or scores.dtype.kind != "f":
        return every_step(scores, labels, weight)[1]
    if len(scores) >= _BEYOND_CACHE and (common := _common_scores(scores)) is not None:
        return Steps.from_cells(*_counted(scores, labels, None, common)[1:])
    if order := _ascending(scores):
        return _row_steps(np.ascontiguousarray(labels[order]))
    if np.count_nonzero(labels) * _RARE < len(labels):
        return _rare_steps(scores, labels)
    return _packed_steps(scores, labels)


def every_step(scores: Array, labels: Array, weight: Array | None) -> tuple[Array, Steps]:
    """Each distinct score, lowest first, and a step for each."""
    if (common := _common_scores(scores)) is not None:
        distinct, *cells = _counted(scores, labels, weight, common)
    elif weight is not None or scores.dtype.kind != "f":
        distinct, *cells = _sorted(scores, labels, weight)
    else:
        packed = pack(scores, labels)
        keys, positive = _in_order(packed.keys)
        starts = run_starts(len(keys), keys)
        return packed.unpack(keys[starts]), _run_steps(positive, starts)
    return distinct, Steps.from_cells(*cells)


def _in_order(keys: Array) -> tuple[Array, Array]:
    """Packed keys, sorted in place and split into their score part and their label."""
    keys.sort()
    return split_keys(keys)


def _rare_steps(scores: Array, labels: Array) -> Steps:
    """Sort the bare scores, and look the few positives up in them."""
    everyone, positives = np.sort(scores), np.sort(scores[labels.nonzero()[0]])
    starts = run_starts(len(positives), positives)
    distinct = positives[starts]
    below, through = everyone.searchsorted(distinct), everyone.searchsorted(distinct, "right")
    caught = np.subtract(len(positives), starts, dtype=float)
    gained = _gains(caught)
    return Steps(
        gained,
        through - below - gained,
        caught,
        len(scores) - below - caught,
        float(len(positives)),
        float(len(scores) - len(positives)),
    )


def _packed_steps(scores: Array, labels: Array) -> Steps:
    keys, positive = _in_order(pack(scores, labels).keys)
    repeats = keys[1:] == keys[:-1]
    if np.count_nonzero(repeats) * _RARE >= len(labels):
        return _run_steps(positive, run_starts(len(keys), keys))
    repeats &= positive[1:]
    late = repeats.nonzero()[0] + 1
    start = keys.searchsorted(keys[late])
    del keys, repeats  # the steps can then reuse this memory, which is in the cache
    steps = _row_steps(positive)
    if not len(late):
        return steps
    # Put right the few positives that tie with an earlier row. In a tie, negatives come first.
    at = positive.nonzero()[0]
    own, first = at.searchsorted(late), at.searchsorted(start)
    tied = np.zeros(len(at))
    tied[own] = at[first] - start
    steps.false_alarms[own] += tied[own]
    steps.caught[own] = len(at) - first
    return replace(steps, tied=tied, untied=False)


def _row_steps(positive: Array) -> Steps:
    """From the labels of ascending scores, of which none are tied."""
    false_alarms = np.subtract(len(positive), positive.nonzero()[0], dtype=float)
    count = len(false_alarms)
    caught = np.arange(count, 0, -1, dtype=float)
    false_alarms -= caught
    return Steps(
        _ONES[:count],
        _ZEROS[:count],
        caught,
        false_alarms,
        float(count),
        float(len(positive) - count),
        one_each=True,
        untied=True,
    )


def _ascending(scores: Array) -> slice | None:
    """The slice that sorts the scores, if they came in order and without ties."""
    if len(scores) < _MANY:
        return None
    order = slice(None, None, 1 if scores[0] < scores[-1] else -1)
    glance = sample_of(scores, 16)[order].tolist()
    if glance != sorted(glance):
        return None
    follows = np.less if order.step == 1 else np.greater
    return order if follows(scores[:-1], scores[1:]).all() else None


def _run_steps(positive: Array, starts: Array) -> Steps:
    """A step for each run of equal scores."""
    if len(starts) * _RARE < len(positive):
        below = positive.nonzero()[0].searchsorted(starts)
    else:
        running = np.zeros(len(positive) + 1, dtype=np.min_scalar_type(len(positive)))
        np.cumsum(positive, dtype=running.dtype, out=running[1:])
        below = running[starts]
    caught = np.subtract(np.count_nonzero(positive), below, dtype=float)
    false_alarms = np.subtract(len(positive), starts, dtype=float)
    false_alarms -= caught
    return Steps(
        _gains(caught), _gains(false_alarms), caught, false_alarms, caught[0], false_alarms[0]
    )


def _gains(from_the_top: Array) -> Array:
    gains = np.empty_like(from_the_top)
    np.subtract(from_the_top[:-1], from_the_top[1:], out=gains[:-1])
    gains[-1:] = from_the_top[-1:]
    return gains


def _sorted(scores: Array, labels: Array, weight: Array | None) -> Scored:
    """Weights have to travel with their rows, which takes an argsort."""
    if weight is None:
        weight = np.ones(len(scores))
    elif not weight.all():
        kept = np.flatnonzero(weight)
        scores, labels, weight = scores[kept], labels[kept], weight[kept]
    order = _ascending(scores) or scores.argsort()
    scores, weight = scores[order], weight[order]
    positives = weight * labels[order]
    negatives = weight - positives
    starts = run_starts(len(scores), scores)
    if len(starts) == len(scores):
        return scores, negatives, positives
    return scores[starts], np.add.reduceat(negatives, starts), np.add.reduceat(positives, starts)


def _common_scores(scores: Array) -> Array | None:
    """The distinct scores of a sample, if they are so few that counting beats sorting."""
    if len(scores) < _MANY or scores.dtype.kind != "f":
        return None
    glance = np.sort(sample_of(scores, 512))
    if np.count_nonzero(glance[1:] != glance[:-1]) > 200:
        return None
    wider = np.sort(sample_of(scores, max(len(scores) // 200, 2048)))
    common = wider[run_starts(len(wider), wider)]
    return common if len(common) <= 400 else None


def _slots(bits: Array, factor: Array) -> Array:
    slots: Array = bits * factor
    slots >>= 64 - _SLOT_BITS
    return slots.view(np.int64)


def _counted(scores: Array, labels: Array, weight: Array | None, common: Array) -> Scored:
    """Count the common scores in a hash table. Rows that find another in their slot are sorted."""
    bits = f"u{scores.itemsize}"
    tries = np.sort(_slots(common.view(bits), _FACTORS[:, None]))
    factor = _FACTORS[(tries[:, 1:] == tries[:, :-1]).sum(axis=1).argmin(), None]
    owners = np.full(1 << _SLOT_BITS, np.nan, dtype=scores.dtype)
    owners[_slots(common.view(bits), factor)] = common
    spare = 2 * len(owners)
    cells, strays = np.zeros(spare + 1), [np.zeros(0, dtype=np.intp)]
    for block in blocks(len(scores)):
        slots = _slots(scores[block].view(bits), factor)
        astray = (owners.take(slots, mode="wrap") != scores[block]).nonzero()[0]
        slots <<= 1
        slots |= labels[block]
        if len(astray):
            slots[astray] = spare
            strays.append(astray + block.start)
        cells += np.bincount(slots, None if weight is None else weight[block], len(cells))
    used, rows = (cells[:spare] > 0).nonzero()[0], np.concatenate(strays)
    return _sorted(
        np.concatenate([owners[used >> 1], scores[rows]]),
        np.concatenate([used & 1 == 1, labels[rows]]),
        np.concatenate([cells[used], np.ones(len(rows)) if weight is None else weight[rows]]),
    )
