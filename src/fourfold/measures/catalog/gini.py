"""The Gini coefficient of a score, as credit scoring uses it."""

from fourfold.engine.counts import Values
from fourfold.measures.catalog.ranking import roc_auc
from fourfold.measures.spec import SIGNED, Rescaled, metric


@metric(
    Rescaled,
    "Gini",
    better="higher",
    undefined_when=roc_auc.undefined_when,
    range=SIGNED,
    linear=True,
    base=roc_auc,
)
def gini(area: Values) -> Values:
    """Somers' D of the score given the class, or the accuracy ratio: 2 x ROC-AUC - 1."""
    return 2 * area - 1
