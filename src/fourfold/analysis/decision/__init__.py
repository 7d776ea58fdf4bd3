"""What to do with the model, in money."""

import numpy as np

from fourfold.analysis.pricing import swept_cost
from fourfold.analysis.study import Study
from fourfold.results.decision import Decision, Hindsight


def decide(study: Study) -> Decision | None:
    costs = study.options.costs
    if costs is None or study.sample.task != "binary" or not study.model.scores:
        return None
    cells = study.ranking.every_score()
    bills = swept_cost(costs, cells.counts)
    best = len(bills) - 1 - int(np.argmin(bills[::-1]))
    threshold = short = None
    if best < len(cells.low):
        threshold = float(cells.low[best])
        short = float(study.ranking.short_thresholds([threshold])[0])
    hindsight = Hindsight(threshold, short, float(bills[best]), cells.counts().at(best))
    return Decision(float(bills[-1]), float(bills[0]), hindsight)
