"""The figures of the three shipped examples, worked out apart from this code."""

import pytest
from pytest import approx  # noqa: PT013
from reference import EXAMPLES
from simulated import codes, rows_with

import fourfold as ff


def rounded(values, digits=2):
    return [round(getattr(value, "value", value), digits) for value in values]


@pytest.fixture(scope="module")
def churn():
    return ff.evaluate(
        EXAMPLES / "churn.csv",
        truth="churned",
        score="score",
        costs=ff.Costs(flag=50, miss=500),
        sweep=[0.05, 0.1, 0.3, 0.5, 0.7, 0.9],
    )


def test_churn_at_the_default_threshold(churn):
    assert churn.to_dict()["counts"] == {
        "caught": 12,
        "false_alarms": 6,
        "missed": 14,
        "correct_passes": 68,
    }
    names = ["accuracy", "precision", "recall", "f1"]
    assert rounded(churn.metrics[name] for name in names) == [0.80, 0.67, 0.46, 0.55]
    assert churn.metrics["accuracy"].baseline == approx(0.74)
    rows = [churn.per_class[0], churn.averages["macro"], churn.averages["weighted"]]
    assert [rounded([row.precision, row.recall, row.f1]) for row in rows] == [
        [0.83, 0.92, 0.87],
        [0.75, 0.69, 0.71],
        [0.79, 0.80, 0.79],
    ]


def test_churn_in_money(churn):
    assert [row.flagged for row in churn.sweep] == [64, 55, 33, 18, 10, 3]
    assert [row.missed for row in churn.sweep] == [0, 2, 9, 14, 18, 23]
    assert [row.cost for row in churn.sweep] == [3200, 3750, 6150, 7900, 9500, 11650]
    shares = [rounded([row.precision, row.recall, row.f1]) for row in churn.sweep]
    assert (shares[2], shares[4]) == ([0.52, 0.65, 0.58], [0.80, 0.31, 0.44])
    assert (churn.metrics["cost"].value, churn.metrics["cost"].baseline) == (7900, 5000)
    assert churn.decision.hindsight.cost == 2950
    assert churn.decision.hindsight.threshold == approx(0.081666, abs=1e-6)
    assert all(figure in str(churn) for figure in ("13,000", "5,000", "2,950"))


def test_fraud():
    report = ff.evaluate(
        EXAMPLES / "fraud.csv", truth="fraud", score="score", sweep=[0.1, 0.3, 0.5], top=200
    )
    assert rounded([report.metrics["roc_auc"], report.metrics["average_precision"]], 3) == [
        0.952,
        0.312,
    ]
    assert report.metrics["accuracy"].baseline == approx(0.9955)
    assert [(row.flagged, row.caught) for row in report.sweep] == [(52, 16), (13, 7), (5, 5)]
    assert (report.top[0].k, report.top[0].caught) == (200, 29)
    assert report.top[0].lift == approx(29 / 200 / 0.0045)
    assert codes(report) == {"accuracy-trap", "roc-flatters"}
    assert report.headline == "average_precision"


def test_delivery():
    plain, festival = (
        ff.evaluate(EXAMPLES / "delivery.csv", truth=truth, prediction="predicted", id="delivery")
        for truth in ("minutes", "minutes_festival")
    )
    for report, expected in [(plain, [2.3, 3.0, 0.90]), (festival, [3.8, 14.5, 0.21])]:
        metrics = report.metrics
        assert rounded([metrics["mae"], metrics["rmse"]], 1) + rounded([metrics["r2"]]) == expected
    assert not plain.findings
    assert rounded([abs(row.error) for row in festival.worst_rows[:3]], 1) == [142.3, 7.6, 7.5]
    assert str(festival.worst_rows[0].id) == "209"
    assert codes(festival) == {"outlier-dominates"}
    assert "delivery 209" in festival.findings[0].message


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((40, 10, 60, 9890), {"precision": 0.8, "recall": 0.4}),
        # F1 is 9266 / 10066 = 0.9205; from the rounded precision and recall it would be 0.920.
        (
            (4633, 342, 458, 4567),
            {"precision": 0.931, "recall": 0.91, "f1": 0.921, "accuracy": 0.92},
        ),
        ((13, 7, 13, 67), {"precision": 0.65, "recall": 0.5}),
    ],
)
def test_counts_alone(counts, expected):
    report = ff.evaluate(**rows_with(*counts))
    assert {name: round(report.metrics[name].value, 3) for name in expected} == expected


def test_rupees_are_grouped_in_lakhs():
    report = ff.evaluate(
        **rows_with(4633, 342, 458, 4567), costs=ff.Costs(miss=15000, currency="INR")
    )
    assert "₹68,70,000" in str(report)
