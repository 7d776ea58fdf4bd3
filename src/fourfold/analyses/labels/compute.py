"""Whether a classifier's labels can be taken as they stand, and what to withhold if not."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.analyses.labels.censoring import censoring, known_beside
from fourfold.analyses.labels.delay import fade, older_rows
from fourfold.analyses.labels.result import LabelChecks
from fourfold.analyses.labels.selection import Coverage
from fourfold.measures.context import Context


def with_label_checks(contexts: Sequence[Context]) -> list[Context]:
    """The models share their rows, so what one model's scores reveal holds for them all."""
    first = contexts[0]
    tested, faded = False, None
    if first.sample.boolean_truth and first.sample.timed:
        tested, faded, (cutoff, since) = fade(first)
        # Positives also fade from the day that the highest scores begin to be blocked.
        newest = faded and replace(
            first.sample, source=first.source.where(lambda rows: rows["time"] >= since)
        )
        stops = (
            (censoring(replace(context, sample=newest)) for context in contexts) if newest else ()
        )
        if stop := next(filter(None, stops), None):
            checks = [LabelChecks(censoring=stop, fade_tested=True)] * len(contexts)
            return list(map(Context.with_labels, contexts, checks))
        if first.options.matures is not None:
            tested, faded = True, None
        elif faded:
            older = older_rows(first.sample, cutoff)
            contexts = [replace(context, sample=older) for context in contexts]
    checks = [_checked(context) for context in contexts]
    if biased := next((one for one in checks if one.biased), None):
        checks = [one if one.biased else replace(biased, known=()) for one in checks]
    return [
        context.with_labels(replace(one, fade=faded, fade_tested=tested))
        for context, one in zip(contexts, checks, strict=True)
    ]


def _checked(context: Context) -> LabelChecks:
    coverage = Coverage.of(context)
    selection, unlabelled = (coverage.selection(), coverage.unlabelled) if coverage else (None, 0)
    if not context.sample.boolean_truth:
        return LabelChecks(unlabelled, selection)
    stop = censoring(context)
    known = {"flag_rate", "precision", "npv"} if selection or stop else set()
    if coverage and selection:
        known &= coverage.unbiased_metrics()
    if stop:
        known &= {"flag_rate", *known_beside(context, stop)}
    return LabelChecks(unlabelled, selection, stop, tuple(sorted(known)))
