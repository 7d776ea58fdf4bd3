"""The memo on how to judge a model."""

from fourfold.commands.advise.result import AdviceResult, SampleSize
from fourfold.measures.section import spoken, title
from fourfold.render.blocks import Block, Callout, Document, Paragraph, Section, Table
from fourfold.render.wording import listed, money, percent, share

_MEANINGS = {
    "recall": "the share of positives that are caught",
    "precision": "the share of flags that are right",
    "average_precision": "how clean the flags stay as more positives are caught",
    "accuracy": "the share of all rows that are right",
    "balanced_accuracy": "the share that is right in each class, averaged",
    "cost": "the expected bill for its errors",
    "macro_f1": "how well each class is found, averaged",
    "mae": "the average size of a miss",
    "rmse": "an average miss in which the large ones count most",
}
_TASKS = {
    "binary": "two classes",
    "multiclass": "many classes",
    "regression": "predicting a number",
}


def document(advice: AdviceResult) -> Document:
    lead = f"Judge the model by {spoken(advice.headline)}: {_MEANINGS[advice.headline]}."
    beside = listed([_name(advice, name) for name in advice.beside])
    actions = [
        Callout("Why", advice.why),
        Callout("With it", f"Report {beside}."),
        *_direction(advice),
    ]
    cautions = [(title(one.metric), one.why[0].upper() + one.why[1:]) for one in advice.not_alone]
    sections = [
        Section("verdict", None, [Paragraph(lead, "lead"), *actions], False),
        Section(
            "not_alone",
            "Never report alone",
            [Table(("", ""), cautions, (0, 1))] if cautions else [],
            False,
        ),
        Section("floors", "What no skill scores", _floors(advice), False),
        Section("test_sizes", "How large a test set", _sizes(advice), False),
    ]
    balance = f", {percent(advice.prevalence)} positive" if advice.prevalence else ""
    return Document(
        advice.about.title or "Advice",
        [_TASKS[advice.task] + balance],
        [one for one in sections if one.blocks],
    )


def _name(advice: AdviceResult, metric: str) -> str:
    if metric == "beyond_tolerance":
        return f"the share of misses beyond {advice.tolerance or 'what you can bear'}"
    return "the largest miss" if metric == "max_error" else spoken(metric)


def _direction(advice: AdviceResult) -> list[Block]:
    if advice.quantile is not None and advice.direction != "stay":
        side = "high" if advice.direction == "up" else "low"
        said = (
            f"Predict on the {side} side, so that the truth falls below the prediction "
            f"{percent(advice.quantile)} of the time."
        )
        return [Callout("Do", said, "good")]
    if advice.task != "binary":
        return []
    if advice.break_even is None:
        return [
            Callout("Do", "Put a price on a miss and on a false alarm: they decide the threshold.")
        ]
    cut = (
        share(advice.break_even).rstrip("0")
        if 1e-12 < advice.break_even < 1 - 1e-12
        else f"{advice.break_even:.15g}"
    )
    move = (
        "Leave the threshold at 0.5"
        if advice.direction == "stay"
        else f"Push the threshold {advice.direction} from 0.5, to {cut}"
    )
    said = (
        f"{move}: a flag pays for itself once the chance of a positive is "
        f"{percent(advice.break_even)}. That holds if the scores are true probabilities, so "
        "check it on test rows."
    )
    return [Callout("Do", said, "good")]


def _floors(advice: AdviceResult) -> list[Block]:
    def shown(name: str, value: float) -> str:
        if name == "cost":
            return money(value, advice.about.currency)
        return (
            percent(value)
            if name in ("recall", "precision", "accuracy", "balanced_accuracy")
            else share(value)
        )

    rows = [
        (
            title(name) + " per 1,000 rows" * (name == "cost"),
            shown(name, floor.value),
            f"by {floor.how}",
        )
        for name, floor in advice.floors.items()
        if name != "balanced_accuracy" or name == advice.headline
    ]
    blocks: list[Block] = [Table(("", "", ""), rows, (0, 2))]
    if advice.task == "binary" and advice.prevalence is None:
        blocks.append(
            Paragraph("The other floors depend on the share of positives (--prevalence).", "aside")
        )
    return blocks


def _sizes(advice: AdviceResult) -> list[Block]:
    rows = [
        (title(size.metric), _margin(size), f"{size.count:,} {size.of}" + _in_all(size))
        for size in advice.test_sizes
    ]
    bell = "bell-shaped errors; rare large misses need more" if advice.task == "regression" else ""
    assumes = f"Assumes {bell}." if bell else "That is enough whatever the model scores."
    return [
        Table(("to measure", "to within", "test on"), rows, (0, 1, 2)),
        Paragraph(f"With {percent(advice.about.level)} confidence. {assumes}", "aside"),
    ]


def _margin(size: SampleSize) -> str:
    return f"±{100 * size.margin:.3g}{'% of itself' if size.relative else ' points'}"


def _in_all(size: SampleSize) -> str:
    return f", so {size.rows:,} rows" if size.rows and size.of != "rows" else ""
