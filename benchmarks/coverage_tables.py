"""The coverage study's results, as Markdown tables."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from coverage_worlds import World

LEAST_COVER, MOST_WIDTH, MANY_POSITIVES = 0.92, 1.10, 200


@dataclass(frozen=True)
class Cell:
    """One metric in one world. Shares are of the runs in which an interval was printed."""

    world: World
    metric: str
    runs: int
    too_low: float
    too_high: float
    cautioned: float
    missed_unwarned: float
    bootstrap_cover: float
    bootstrap_width: float
    """Our mean width over the bootstrap's, on the same runs."""
    formula_cover: float
    formula_width: float

    @property
    def cover(self):
        return round(1 - self.too_low - self.too_high, 9)

    @property
    def classifies(self):
        return self.world.task in ("binary", "multiclass")

    @property
    def plain(self):
        """Whether DeLong's and Wilson's formulas apply."""
        world = self.world
        return not (world.dependent or world.weighted or getattr(world, "negative_weight", 1) != 1)

    @property
    def width(self):
        """Against DeLong or Wilson where they apply, else the bootstrap; NaN with few positives."""
        if not self.classifies or self.world.positives < MANY_POSITIVES:
            return np.nan
        return self.formula_width if self.plain and self.formula_width > 0 else self.bootstrap_width

    @property
    def short(self):
        return self.cover < LEAST_COVER and self.cautioned <= 0.5


def misses(cells):
    return [cell for cell in cells if cell.short or cell.width > MOST_WIDTH]


def tables(cells):
    classified = [cell for cell in cells if cell.classifies]
    parts = {
        "Classification, by world": map(_classification, _grouped(classified, "world")),
        "Classification on independent rows, by metric": map(
            _metric, _grouped([cell for cell in classified if not cell.world.dependent], "metric")
        ),
        "Time": map(_timed, _grouped([cell for cell in cells if cell.world.memory], "world")),
        "Regression": map(_regression, _grouped(_of_task(cells, "regression"), "world")),
        "Grades": map(_graded, _of_task(cells, "graded")),
        "Cells that miss a target": map(_missed, _grouped(misses(cells), "world")),
    }
    listed = {title: list(rows) for title, rows in parts.items()}
    short = sum(cell.short for cell in cells)
    counted = f"{len(cells):,} cells; {short} short of cover; {len(misses(cells))} miss any target."
    return "\n\n".join([counted, *(_table(title, rows) for title, rows in listed.items() if rows)])


def _of_task(cells, task):
    return [cell for cell in cells if cell.world.task == task]


def _grouped(cells, field):
    groups = defaultdict(list)
    for cell in cells:
        groups[getattr(cell, field)].append(cell)
    return groups.values()


def _table(title, rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return f"### {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _percent(*shares):
    return " / ".join("–" if np.isnan(share) else f"{100 * share:.1f}" for share in shares)


def _widest(cells):
    width = np.fmax.reduce([cell.width for cell in cells])
    return "–" if np.isnan(width) else f"{width:.2f}"


def _world(world):
    size = f"{world.positives:,} of " if hasattr(world, "positives") else ""
    return {"world": world.name, "rows": f"{size}{world.rows:,}"}


def _lowest(cells):
    lowest = min(cells, key=lambda cell: cell.cover)
    return f"{_percent(lowest.cover)} {lowest.metric}"


def _classification(cells):
    named = {cell.metric.removeprefix("last_"): cell for cell in cells}
    auc, precision = named["roc_auc"], named["average_precision"]
    return _world(auc.world) | {
        "median": _percent(np.median([cell.cover for cell in cells])),
        "lowest": _lowest(cells),
        "ROC-AUC: ours / DeLong / bootstrap": _percent(
            auc.cover, auc.formula_cover, auc.bootstrap_cover
        ),
        "AP: ours / bootstrap": _percent(precision.cover, precision.bootstrap_cover),
        "widest": _widest(cells),
    }


def _metric(cells):
    covers = np.array(
        [(c.cover, c.formula_cover if c.plain else np.nan, c.bootstrap_cover) for c in cells]
    ).T
    return {
        "metric": cells[0].metric,
        "mean: ours / DeLong or Wilson / bootstrap": _percent(
            *(np.nan if np.isnan(each).all() else np.nanmean(each) for each in covers)
        ),
        "lowest: ours / DeLong or Wilson / bootstrap": _percent(*np.fmin.reduce(covers, axis=1)),
        "widest": _widest(cells),
    }


def _regression(cells):
    named = {cell.metric: cell for cell in cells}
    squared = ("mse", "rmse", "r2", "rmse_less_mean's")
    mae, rmse = named["mae"], named["rmse"]
    return _world(mae.world) | {
        "MAE: ours / bootstrap": _percent(mae.cover, mae.bootstrap_cover),
        "RMSE: ours / bootstrap": _percent(rmse.cover, rmse.bootstrap_cover),
        "RMSE called unreliable": _percent(rmse.cautioned),
        "RMSE missed with no warning": _percent(rmse.missed_unwarned),
        "R²": _percent(named["r2"].cover),
        "lowest without squares": _lowest([cell for cell in cells if cell.metric not in squared]),
    }


def _timed(cells):
    world = cells[0].world
    return {
        "world": f"{world.task}, {world.name}",
        "median": _percent(np.median([cell.cover for cell in cells])),
        "lowest": _lowest(cells),
        "marked": _percent(np.median([cell.cautioned for cell in cells])),
        "missed with no warning": _percent(np.median([cell.missed_unwarned for cell in cells])),
    }


def _graded(cell):
    return _world(cell.world) | {"ours / bootstrap": _percent(cell.cover, cell.bootstrap_cover)}


def _missed(cells):
    short = [f"{cell.metric} {_percent(cell.cover)}" for cell in cells if cell.short]
    wide = [cell for cell in cells if cell.width > MOST_WIDTH]
    too_wide = ", ".join(f"{cell.metric} {cell.width:.2f}" for cell in wide)
    if len(wide) > 3:
        theirs = _percent(np.mean([cell.bootstrap_cover for cell in wide]))
        too_wide = f"{len(wide)} metrics, up to {_widest(wide)}; the bootstrap covers {theirs}"
    if len(short) > 6:
        short = [f"{len(short)} metrics, down to {_lowest([cell for cell in cells if cell.short])}"]
    return _world(cells[0].world) | {"cover": ", ".join(short) or "–", "width": too_wide or "–"}
