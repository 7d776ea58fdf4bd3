"""What people write today with pandas and scikit-learn: the peers of `evaluate` and the commands.

python benchmarks/scripts.py binary|regression|classes|paired FILE
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.calibration import calibration_curve


def binary_metrics(
    truth: Any, score: Any, weight: Any = None, miss: Any = 15_000, **ignored: Any
) -> list[Any]:
    """Point values and a cost sweep. It has no intervals, so clusters and times go unused."""
    truth, score = (
        np.asarray(truth == "yes" if isinstance(truth[0], str) else truth, dtype=bool),
        np.asarray(score),
    )
    flagged, weighed = score >= 0.5, {"sample_weight": weight}
    losses = truth * miss * (1 if weight is None else weight)
    return [
        metrics.classification_report(truth, flagged, zero_division=0, **weighed),
        metrics.confusion_matrix(truth, flagged, **weighed),
        metrics.roc_auc_score(truth, score, **weighed),
        metrics.average_precision_score(truth, score, **weighed),
        metrics.brier_score_loss(truth, score, **weighed),
        metrics.log_loss(truth, score, **weighed),
        calibration_curve(truth, score, n_bins=10),
        [
            losses @ (score < cut) + 300 * np.count_nonzero(score >= cut)
            for cut in np.arange(1, 20) / 20
        ],
    ]


def regression_metrics(truth: Any, prediction: Any) -> list[Any]:
    names = "mean_absolute_error mean_squared_error root_mean_squared_error r2_score max_error"
    names += " mean_absolute_percentage_error median_absolute_error"
    return [getattr(metrics, name)(truth, prediction) for name in names.split()]


def class_metrics(truth: Any, score: Any = None, prediction: Any = None) -> list[Any]:
    prediction = score.argmax(1) if prediction is None else prediction
    found = [
        metrics.classification_report(truth, prediction, zero_division=0),
        metrics.confusion_matrix(truth, prediction),
        metrics.matthews_corrcoef(truth, prediction),
        metrics.cohen_kappa_score(truth, prediction),
    ]
    if score is not None:
        found += [
            metrics.log_loss(truth, score),
            metrics.roc_auc_score(truth, score, multi_class="ovr"),
            metrics.average_precision_score(truth, score),
            metrics.top_k_accuracy_score(truth, score, k=2),
        ]
    return found


def slice_metrics(frame: pd.DataFrame, by: str) -> list[Any]:
    return [
        (
            metrics.precision_recall_fscore_support(
                part["truth"], part["score"] >= 0.5, average="binary", zero_division=0
            ),
            metrics.roc_auc_score(part["truth"], part["score"]),
            metrics.average_precision_score(part["truth"], part["score"]),
        )
        for _, part in frame.groupby(by)
    ]


def paired_resamples(frame: pd.DataFrame, resamples: int = 1000) -> Any:
    """Intervals for two models' differences in ROC-AUC, AP, and cost under a cap, overall and by
    segment, from resampled customers. Weights stand in for copies, which is the quicker way."""
    rng = np.random.default_rng(0)
    truth, amount = frame["truth"].to_numpy(), frame["amount"].to_numpy()
    customer, segment = (pd.factorize(frame[name])[0] for name in ("customer", "segment"))
    scores = [frame[name].to_numpy() for name in ("score", "other")]
    orders = [np.argsort(-score * amount) for score in scores]
    found = []
    for _ in range(resamples):
        weight = np.bincount(
            rng.integers(customer.max() + 1, size=customer.max() + 1), minlength=customer.max() + 1
        )[customer]
        values = []
        for score, order in zip(scores, orders, strict=True):
            flagged = np.zeros(len(truth), dtype=bool)
            flagged[order[np.cumsum(weight[order]) <= 0.02 * len(truth)]] = True
            costs = np.bincount(segment, weight * np.where(flagged, 300, truth * amount))
            ranked = [
                metric(truth, score, sample_weight=weight)
                for metric in (metrics.roc_auc_score, metrics.average_precision_score)
            ]
            values.append([*ranked, costs.sum(), *costs])
        found.append(np.subtract(*values))
    return np.percentile(found, [2.5, 97.5], axis=0)


if __name__ == "__main__":
    job, path = sys.argv[1:]
    if job == "paired":
        print(paired_resamples(pd.read_csv(path)))
    elif job == "binary":
        print(binary_metrics(**pd.read_csv(path, usecols=["truth", "score"])))
    else:
        measure = regression_metrics if job == "regression" else class_metrics
        print(measure(**pd.read_csv(path)))
