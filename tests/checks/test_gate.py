import pytest
from simulated import rows_with, scored

import fourfold as ff


@pytest.mark.parametrize(
    ("requirement", "met"),
    [
        ("recall>=0.6", True),
        ("Recall >= 65%", False),  # the value is 0.7, but the interval reaches 0.604
        ("recall<0.75", False),
        ("recall<0.8", True),
        ("roc_auc>=0", False),  # undefined without scores
        ("mae<5", False),
        ("beats-baseline", True),
        ("no-warnings", True),
    ],
)
def test_requirements_are_judged_at_the_cautious_end(requirement, met):
    report = ff.evaluate(**rows_with(70, 20, 30, 180))
    assert report.check(requirement)[0].met is met
    if not met:
        with pytest.raises(AssertionError, match="Not met"):
            report.require(requirement)


@pytest.mark.parametrize("requirement", ["recal>=0.6", "recall=0.6", "better:recall", "recall", ""])
def test_a_requirement_that_is_not_understood_is_an_error(requirement):
    with pytest.raises(ff.InputError):
        ff.evaluate(**rows_with(7, 2, 3, 18), require=[requirement])


def test_paired_requirements():
    (truth, old), (_, new) = scored(separation=1), scored(separation=2)
    wanted = [
        "better:average_precision",
        "better:log_loss",
        "not-worse:recall:0.01",
        "roc_auc>0.85",
    ]
    assert all(one.met for one in ff.compare(truth=truth, score=[old, new]).check(*wanted))
    backward = ff.compare(truth=truth, score=[new, old])
    assert not any(one.met for one in backward.check(*wanted, "not-worse:brier:0.01"))
    backward.require("not-worse:brier:0.2")


def test_an_amount_may_group_its_digits():
    report = ff.evaluate(truth=[1.5, 2.5, 4.5, 3.0], prediction=[1.0, 2.0, 2000.5, 3.0])
    assert [one.met for one in report.check("max_error<2,000.50", "max_error<1,500")] == [
        True,
        False,
    ]
    with pytest.raises(ff.InputError, match="not understood"):
        report.check("max_error<0,5")
