"""Measure a controlled test, or size one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fourfold.checks.run import examine
from fourfold.commands.impact.compute import measure
from fourfold.commands.impact.design import check_aim, check_stakes, planned_shares
from fourfold.commands.impact.experiment import read_trial
from fourfold.commands.impact.power import plan
from fourfold.commands.impact.result import ImpactResult
from fourfold.errors import InputError, option
from fourfold.io.opening import open_table
from fourfold.report.output import Output, about_run
from fourfold.spec.options import check_options

Number = float | str | None


def impact(
    data: Any = None,
    *,
    arm: Any = None,
    control: Any = None,
    outcome: Any = None,
    cluster: Any = None,
    positive: Any = None,
    outcome_value: Number = None,
    outcome_cost: Number = None,
    treatment_cost: Number = None,
    currency: str | None = None,
    planned_share: Number | Mapping[Any, float | str] = None,
    base_rate: Number = None,
    sd: Number = None,
    effect: Number = None,
    relative_effect: Number = None,
    power: Number = None,
    missing: str | None = None,
    level: Number = None,
    seed: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    title: str | None = None,
) -> Output[ImpactResult]:
    """Each arm's effect against the `control` arm. It is causal only if assignment was random.

    `arm`, `outcome` and `cluster` are columns of `data`, or the values themselves. For the net
    money, give what one outcome earns (`outcome_value`) or costs (`outcome_cost`), and the
    `treatment_cost` of one treated row. `planned_share` is the control's, or a share for each arm.

    With no data it gives the rows that a test needs to detect an `effect` (arm - control) on a
    `base_rate`, or on a numeric outcome whose standard deviation is `sd`.
    """
    options = check_options(positive=positive, missing=missing, level=level, seed=seed)
    about = replace(about_run(options, title), currency=currency)
    if data is None and arm is None and outcome is None:
        aim = check_aim(base_rate, sd, effect, relative_effect, planned_share, power)
        _refuse(
            "needs a test's data",
            cluster=cluster,
            outcome_value=outcome_value,
            outcome_cost=outcome_cost,
            treatment_cost=treatment_cost,
        )
        return Output(ImpactResult(about, aim.sd is None, plan=plan(aim, options.level)))
    _refuse(
        "is for sizing a test that has no data yet",
        base_rate=base_rate,
        sd=sd,
        effect=effect,
        relative_effect=relative_effect,
        power=power,
    )
    stakes = check_stakes(outcome_value, outcome_cost, treatment_cost)
    table = open_table(data, sheet=sheet, encoding=encoding)
    trial = read_trial(
        table, {"arm": arm, "outcome": outcome, "cluster": cluster}, control, options
    )
    about = replace(about, data=table.name, truth=trial.outcome_name, notes=trial.notes)
    result = measure(trial, stakes, planned_shares(planned_share, trial.arms), about)
    return Output(examine(result), table.paths)


def _refuse(why: str, **given: Any) -> None:
    for name, value in given.items():
        if value is not None:
            raise InputError(f"{option(name)} {why}.", fix="leave it out.")
