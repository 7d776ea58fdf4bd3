"""The memo on how to judge a model."""

from fourfold.commands.advise.result import AdviceResult, SampleSize
from fourfold.measures.section import spoken, title
from fourfold.render.blocks import Block, Callout, Document, Paragraph, Section, Table
from fourfold.render.wording import listed, money, percent, share
from fourfold.tasks.advice import adviser_of


def document(advice: AdviceResult) -> Document:
    """The memo, all of it on the first screen."""
    adviser = adviser_of(advice.task)
    lead = f"Judge the model by {spoken(advice.headline)}: {adviser.meanings[advice.headline]}."
    beside = listed([adviser.spoken(advice, name) for name in advice.beside])
    actions = [
        Callout("Why", advice.why),
        Callout("With it", f"Report {beside}."),
        *adviser.action(advice),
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
        Section("floors", "What no skill scores", _baselines(advice), False),
        Section("test_sizes", "How large a test set", _sizes(advice), False),
    ]
    balance = f", {percent(advice.prevalence)} positive" if advice.prevalence else ""
    return Document(
        advice.about.title or "Advice",
        [adviser.subject + balance],
        [one for one in sections if one.blocks],
    )


def _baselines(advice: AdviceResult) -> list[Block]:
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
            shown(name, baseline.value),
            f"by {baseline.how}",
        )
        for name, baseline in advice.floors.items()
        if name != "balanced_accuracy" or name == advice.headline
    ]
    return [Table(("", "", ""), rows, (0, 2)), *adviser_of(advice.task).baseline_notes(advice)]


def _sizes(advice: AdviceResult) -> list[Block]:
    rows = [
        (title(size.metric), _margin(size), f"{size.count:,} {size.of}" + _in_all(size))
        for size in advice.test_sizes
    ]
    assumes = adviser_of(advice.task).size_assumption
    return [
        Table(("to measure", "to within", "test on"), rows, (0, 1, 2)),
        Paragraph(f"With {percent(advice.about.level)} confidence. {assumes}", "aside"),
    ]


def _margin(size: SampleSize) -> str:
    return f"±{100 * size.margin:.3g}{'% of itself' if size.relative else ' points'}"


def _in_all(size: SampleSize) -> str:
    return f", so {size.rows:,} rows" if size.rows and size.rows != size.count else ""
