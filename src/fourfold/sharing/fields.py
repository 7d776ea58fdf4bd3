"""The fields that a shared result may hold. Any other is given its default."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, TypeVar, cast

Part = TypeVar("Part")

ALLOWED = {
    "About": """version level seed data truth model column places derivation id_name left_out
        from_labels weighted resampled currency title positive_name shared prevalence dated""",
    "AcrossFolds": "mean spread folds training gap",
    "Alternative": "name cost threshold counts reviews within_limits extra_cost",
    "Average": "precision recall f1",
    "Balance": "positive negative positive_rows negative_rows positives negatives",
    "Bucket": "start end rows positive_rows claimed observed",
    "Budget": "rows caught",
    "Calibration": """claimed observed buckets curve decomposition net_benefit recalibration
        certain_rows""",
    "Capacity": """given rows binds more_rows more_caught more_saving tied_at_top period periods
        busiest""",
    "Censoring": "model cut rows seen expected positive above",
    "ClassRow": "label rows support caught predicted precision recall f1 roc_auc average_precision",
    "ComparisonResult": """task rows about models verdict challenger decided_by winner differences
        values footing budget reversals findings checks not_checked requirements priced_at""",
    "CostCurve": "scale thresholds reviews cost smoothed within_limits",
    "Curves": """thresholds caught false_alarms flagged_rows recall precision false_alarm_rate cost
        caught_rows""",
    "DecisionResult": """rule threshold counts cost saving without_model without_model_rule
        without_model_within_limits without_model_counts hindsight reviews flag_nothing
        flag_everyone similar alternatives curve capacity floors prices row_prices probability
        single shift constant matrix notes""",
    "Decomposition": "brier miscalibration discrimination uncertainty",
    "Density": "truth prediction rows step",
    "Derivation": "method columns",
    "Difference": "model against metric value low high p_value verdict better method rows_needed",
    "Drift": "metric early late before after p_value calibration_holds",
    "Estimate": "value low high baseline method undefined caution error_bound",
    "Fade": "since positives expected left_out_since left_out",
    "Finding": "code severity message fix ask_for",
    "Constraint": "metric least observed chance",
    "Fold": "label rows metrics counts training_rows training",
    "Folds": "headline folds metrics overlap rows repeats stability",
    "FourCounts": "caught false_alarms missed correct_passes",
    "Gap": "column metric highest lowest difference",
    "LeakingColumn": "column explained",
    "Hindsight": "threshold short_threshold cost counts",
    "Histogram": "edges counts",
    "SplitChecks": """repeated_ids training_rows on_both_sides before_training training
        training_metric giveaways""",
    "LabelChecks": "unlabelled selection censoring known fade fade_tested",
    "Mixup": "truth prediction count share",
    "NetBenefit": "thresholds model low high flag_everyone flags_avoided",
    "Probability": "axis intercept slope low high",
    "Recalibration": "method intercept slope",
    "RegressionDetail": """mean median mae_share_of_mean tolerance rivals without_worst by_size
        density residuals bands_by""",
    "Reliability": "claimed observed low high rows",
    "Repeats": "column count rows",
    "ReportResult": """task rows about headline metrics threshold counts balance sweep top curves
        certain_and_wrong decision calibration classes confusion per_class averages mixups
        regression slices gaps slice_search periods drift drifts labels no_rule folds hygiene
        findings checks not_checked requirements""",
    "Requirement": "requirement met reason",
    "Reversal": "column value rows difference",
    "NaiveBaseline": "name metric rows value model difference",
    "Selection": "model sparse dense sparse_rows sparse_share dense_share",
    "SizeBand": "band rows mae bias",
    "Slice": "column value rows counts metrics too_small",
    "SliceSearch": "columns tried weak",
    "Stability": "metric spread noise p_value",
    "SweepRow": "threshold flagged caught missed precision recall f1 cost",
    "TopRow": "k caught precision recall lift",
    "WeakSlice": "name rows metric value elsewhere p_value columns label",
    "WithoutWorst": "rows share metrics",
}
"""By class. Allow a field only if it is of all the rows, or this package thins it."""

LEFT_OUT = {
    "About": "notes coded_notes output_range command",
    "Calibration": "mismatch",
    "Recalibration": "scores probabilities",
    "Repeats": "examples",
    "ReportResult": "worst_rows",
    "Slice": "reveals_small_group",
    "WithoutWorst": "day",
}
"""Those that were considered and refused. A test holds every field to be in one table."""


def only_allowed(part: Part) -> Part:
    kept: Any = part
    if is_dataclass(part):
        allowed = ALLOWED[type(part).__name__].split()
        kept = type(kept)(
            **{name: only_allowed(one) for name, one in vars(part).items() if name in allowed}
        )
    elif isinstance(part, Mapping):
        kept = {name: only_allowed(one) for name, one in part.items()}
    elif isinstance(part, tuple) and part and is_dataclass(part[0]):
        kept = tuple(map(only_allowed, part))
    return cast(Part, kept)
