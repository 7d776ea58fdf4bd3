"""The metrics and the textbook intervals, written apart from fourfold's own.

Each function of `weights` takes one row of weights for each replicate, so the same code gives a
population's true values and the bootstrap's resamples.
"""

import numpy as np
from coverage_worlds import FLAG, MISS, OVER, TOLERANCE, UNDER
from scipy import special, stats

RESAMPLES = 399
Z = 1.959964


def metrics(world, columns, weights):
    with np.errstate(all="ignore"):
        return _TASKS[world.task](world, columns, weights / weights.sum(1, keepdims=True))


def true_values(world):
    columns = world.population()
    weights = columns.get("weight", np.ones(len(next(iter(columns.values())))))
    found = {name: each[0] for name, each in metrics(world, columns, weights[None]).items()}
    return found | (_calibration(columns) if world.task == "binary" else {})


def bootstrap(world, columns, rng):
    """Percentile intervals from resampling rows, or whole clusters or stretches of time."""
    block = np.unique(columns.get("block", columns["row"]), return_inverse=True)[1]
    size = block.max() + 1
    picks = rng.integers(size, size=(RESAMPLES, size)) + size * np.arange(RESAMPLES)[:, None]
    times = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    found = metrics(world, columns, times[:, block] * columns.get("weight", 1.0))
    usable = {name: each[np.isfinite(each)] for name, each in found.items()}
    return {
        name: np.quantile(each, [0.025, 0.975], method="weibull")
        for name, each in usable.items()
        if len(each)
    }


def formula_intervals(world, columns):
    """DeLong's and plain Wilson intervals, which take no account of weights or dependence."""
    if world.task != "binary":
        return {}
    truth, score = columns["truth"], columns["score"]
    flagged = score >= world.threshold
    shares = {
        "accuracy": truth == flagged,
        "precision": truth[flagged],
        "recall": flagged[truth],
        "specificity": ~flagged[~truth],
        "npv": ~truth[~flagged],
    }
    found = {name: _wilson(hits.mean(), len(hits)) for name, hits in shares.items() if len(hits)}
    if min(truth.sum(), (~truth).sum()) > 1:
        ranks = stats.rankdata(score)
        beats = [
            (ranks[side] - stats.rankdata(score[side])) / (~side).sum() for side in (truth, ~truth)
        ]
        margin = Z * np.sqrt(sum(each.var(ddof=1) / len(each) for each in beats))
        found["roc_auc"] = beats[0].mean() - margin, beats[0].mean() + margin
    return found


def _wilson(share, rows):
    margin = Z * np.sqrt(share * (1 - share) * rows + Z**2 / 4)
    return [(share * rows + Z**2 / 2 + side * margin) / (rows + Z**2) for side in (-1, 1)]


def _ranking(truth, score, weights):
    order = np.argsort(-score)
    ends = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    found = np.diff(np.cumsum(truth[order])[ends], prepend=0) > 0
    # Only the scores of positives, and the scores just above them, move either metric.
    starts = np.append(0, ends[:-1] + 1)[found | np.append(True, found[:-1])]
    ordered = weights[:, order]
    flagged = np.add.reduceat(ordered, starts, axis=1)
    hits = np.add.reduceat(ordered * truth[order], starts, axis=1)
    alarms, positives = flagged - hits, hits.sum(1)
    lost = (hits * (alarms.cumsum(1) - alarms / 2)).sum(1)
    return {
        "roc_auc": 1 - lost / (positives * alarms.sum(1)),
        "average_precision": np.nansum(hits * hits.cumsum(1) / flagged.cumsum(1), 1) / positives,
    }


def _classes(truth, prediction, weights, size):
    cells = np.array(
        [np.bincount(truth * size + prediction, each, size * size) for each in weights]
    ).reshape(-1, size, size)
    hits, support, named = np.einsum("rkk->rk", cells), cells.sum(2), cells.sum(1)
    chance, accuracy = (support * named).sum(1), hits.sum(1)
    spreads = (1 - (support**2).sum(1)) * (1 - (named**2).sum(1))
    found = {
        "accuracy": accuracy,
        "balanced_accuracy": (hits / support).mean(1),
        "kappa": (accuracy - chance) / (1 - chance),
        "mcc": (accuracy - chance) / np.sqrt(spreads),
    }
    parts = {
        "precision": hits / named,
        "recall": hits / support,
        "f1": 2 * hits / (support + named),
    }
    for name, each in parts.items():
        found |= {f"macro_{name}": each.mean(1), f"weighted_{name}": (each * support).sum(1)}
        found |= {f"first_{name}": each[:, 0], f"last_{name}": each[:, -1]}
    return found


def _binary(world, columns, weights):
    truth, score = columns["truth"], columns["score"]
    flagged = score >= world.threshold
    found = _classes(truth * 1, flagged * 1, weights, 2)
    found |= {name: found.pop(f"last_{name}") for name in ("precision", "recall", "f1")}
    found |= {"specificity": found["first_recall"], "npv": found["first_precision"]}
    losses = {
        "flag_rate": flagged,
        "brier": (score - truth) ** 2,
        "log_loss": -np.log(np.where(truth, score, 1 - score)),
        "cost": np.where(flagged, FLAG, truth * columns.get("price_miss", MISS)),
    }
    found |= {name: weights @ loss for name, loss in losses.items()}
    found |= ranking_metrics(truth, score, weights)
    return found | {"false_alarm_rate": 1 - found["specificity"]}


def ranking_metrics(truth, score, weights):
    found = _ranking(truth, score, weights)
    return found | {"gini": 2 * found["roc_auc"] - 1, "ks": _largest_gap(truth, score, weights)}


def _largest_gap(truth, score, weights):
    """Between the two classes' distribution functions."""
    order = np.argsort(score)
    ends = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    below = [(weights * side)[:, order].cumsum(1)[:, ends] for side in (truth, ~truth)]
    return np.abs(below[0] / below[0][:, -1:] - below[1] / below[1][:, -1:]).max(1)


def _calibration(columns):
    truth, weight, odds = columns["truth"], columns["weight"], special.logit(columns["score"])

    def fit(design):
        shift = np.zeros(len(design))
        for _ in range(25):
            chance = special.expit(odds + shift @ design)
            curvature = (design * weight * chance * (1 - chance)) @ design.T
            shift += np.linalg.solve(curvature, design @ (weight * (truth - chance))).clip(
                -0.3, 0.3
            )
        return shift

    design = np.array([np.ones(len(odds)), odds])
    return {"calibration_intercept": fit(design[:1])[0], "calibration_slope": 1 + fit(design)[1]}


def _multiclass(world, columns, weights):
    truth, size = columns["truth"], len(world.shares)
    found = _classes(truth, columns["prediction"], weights, size)
    ranked = [_ranking(truth == k, columns[f"score{k}"], weights) for k in range(size)]
    for name in ranked[0]:
        found[f"macro_{name}"] = np.mean([each[name] for each in ranked], 0)
        found |= {f"first_{name}": ranked[0][name], f"last_{name}": ranked[-1][name]}
    return found | {
        "log_loss": weights @ -np.log(columns["chance"]),
        "brier": weights @ sum((columns[f"score{k}"] - (truth == k)) ** 2 for k in range(size)),
        "top_2_accuracy": weights @ (columns["above"] < 2),
    }


def _median(values, weights):
    order = np.argsort(values)
    return values[order][(weights[:, order].cumsum(1) < 0.5).sum(1)]


def _regression(world, columns, weights):
    truth = columns["truth"]
    error = columns["prediction"] - truth
    size = np.abs(error)
    mae, mse = weights @ size, weights @ error**2
    variance = weights @ truth**2 - (weights @ truth) ** 2
    return {
        "mae": mae,
        "mse": mse,
        "rmse": np.sqrt(mse),
        "r2": 1 - mse / variance,
        "bias": weights @ error,
        "mape": weights @ (size / truth),
        "wape": mae / (weights @ truth),
        "median_absolute_error": _median(size, weights),
        "beyond_tolerance": weights @ (size > TOLERANCE),
        "cost": weights @ (size * np.where(error > 0, OVER, UNDER)),
        "mae_less_median's": mae - weights @ np.abs(truth - np.median(truth)),
        "rmse_less_mean's": np.sqrt(mse) - np.sqrt(variance),
    }


_TASKS = {
    "binary": _binary,
    "multiclass": _multiclass,
    "regression": _regression,
    "graded": lambda world, columns, weights: {"mean_grade": weights @ columns["grade"]},
}
