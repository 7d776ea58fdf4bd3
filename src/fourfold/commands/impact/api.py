"""Measure a controlled test, or size one."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex, Unpack

from fourfold.checks.run import examine
from fourfold.commands.impact.command import COMMAND, MONEY, SIZING
from fourfold.commands.impact.compute import measure
from fourfold.commands.impact.design import check_outcome_value, check_power_target, planned_shares
from fourfold.commands.impact.experiment import read_experiment
from fourfold.commands.impact.power import plan
from fourfold.commands.impact.result import ImpactResult
from fourfold.errors import InputError, option
from fourfold.io.opening import open_table
from fourfold.report.output import Origin, Output, about_run
from fourfold.spec.aliases import Column, Data, Number
from fourfold.spec.entry import entry_point
from fourfold.spec.keywords import FileKeywords
from fourfold.spec.options import Missing, options_of
from fourfold.spec.parameters import reading_of


@dataclass(frozen=True, eq=False, repr=False)
class Impact(Output, ImpactResult):
    """What a controlled test shows, or how large it must be, which `impact` returns.

    Its attributes are the keys of its JSON: `effects` if there was data, and otherwise `plan`.

    Examples
    --------
    >>> import fourfold as ff
    >>> sized = ff.impact(base_rate="10%", effect="-2%")
    >>> sized.effects, sized.plan.power
    ((), 0.8)
    """

    _record = ImpactResult


class ImpactKeywords(FileKeywords, total=False):
    """The keywords of `impact`."""

    arm: "Column | None"
    control: "Hashable | None"
    outcome: "Column | None"
    cluster: "Column | None"
    positive: "Hashable | None"
    outcome_value: "Number | None"
    outcome_cost: "Number | None"
    treatment_cost: "Number | None"
    currency: "str | None"
    planned_share: "Number | Mapping[Any, Number] | None"
    base_rate: "Number | None"
    sd: "Number | None"
    effect: "Number | None"
    relative_effect: "Number | None"
    power: "Number | None"
    missing: "Missing | None"
    level: "Number | None"
    seed: "SupportsIndex | None"
    title: "str | None"


@entry_point(
    COMMAND.parameters,
    usage='ff.impact(arm=groups, outcome=churned, control="holdout"); or, for columns, '
    'ff.impact(data, arm="group", outcome="churned", control="holdout")',
)
def impact(data: "Data | None" = None, **given: Unpack[ImpactKeywords]) -> Impact:
    """Each arm's effect against the `control` arm. It is causal only if assignment was random.

    `arm`, `outcome` and `cluster` are columns of `data`, or the values themselves. For the net
    money, give what one outcome earns (`outcome_value`) or costs (`outcome_cost`), and the
    `treatment_cost` of one treated row.

    With no data it gives the rows that a test needs to detect an `effect` (arm - control) on a
    `base_rate`, or on a numeric outcome whose standard deviation is `sd`.

    Parameters
    ----------
    data
        The test's rows: a path, a glob, any dataframe or a dict of columns.

    Returns
    -------
    Impact
        With `effects` if there was data, and otherwise a `plan`.

    Examples
    --------
    >>> import fourfold as ff
    >>> arms, churned = ["holdout"] * 100 + ["offer"] * 100, [1] * 30 + [0] * 160 + [1] * 10
    >>> [effect] = ff.impact(arm=arms, outcome=churned, control="holdout").effects
    >>> round(effect.value, 2), effect.verdict
    (-0.2, 'lower')
    """
    options, share = options_of(given), given.get("planned_share")
    about = replace(about_run(options, given.get("title")), currency=given.get("currency"))
    if data is None and given.get("arm") is None and given.get("outcome") is None:
        target = check_power_target(**{name: given.get(name) for name in SIZING}, share=share)
        _refuse(given, ["cluster", *MONEY], "needs a test's data")
        return Impact.of(ImpactResult(about, target.sd is None, plan=plan(target, options.level)))
    _refuse(given, SIZING, "is for sizing a test that has no data yet")
    value = check_outcome_value(**{name: given.get(name) for name in MONEY})
    table = open_table(data, **reading_of(given))
    roles = {name: given.get(name) for name in ("arm", "outcome", "cluster")}
    experiment = read_experiment(table, roles, given.get("control"), options)
    about = replace(about, data=table.name, truth=experiment.outcome_name, notes=experiment.notes)
    result = measure(experiment, value, planned_shares(share, experiment.arms), about)
    return Impact.of(examine(result), Origin(table.paths))


def _refuse(given: Mapping[str, Any], names: Iterable[str], why: str) -> None:
    for name in names:
        if given.get(name) is not None:
            raise InputError(f"{option(name)} {why}.", fix="leave it out.")
