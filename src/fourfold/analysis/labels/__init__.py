"""Whether a classifier's labels can be taken as they stand, and what to withhold if not."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold.analysis.labels.censoring import censoring, known_beside
from fourfold.analysis.labels.delay import fade, older_rows
from fourfold.analysis.labels.selection import Coverage
from fourfold.analysis.study import Study
from fourfold.results.labels import LabelChecks


def with_label_checks(studies: Sequence[Study]) -> list[Study]:
    """The models share their rows, so what one model's scores reveal holds for them all."""
    first = studies[0]
    tested, faded = False, None
    if first.sample.task == "binary" and first.sample.timed:
        tested, faded, (cutoff, since) = fade(first)
        # Positives also fade from the day that the highest scores begin to be blocked.
        newest = faded and replace(
            first.sample, source=first.source.where(lambda rows: rows["time"] >= since)
        )
        stops = (censoring(replace(study, sample=newest)) for study in studies) if newest else ()
        if stop := next(filter(None, stops), None):
            checks = [LabelChecks(censoring=stop, fade_tested=True)] * len(studies)
            return list(map(Study.with_labels, studies, checks))
        if first.options.matures is not None:
            tested, faded = True, None
        elif faded:
            older = older_rows(first.sample, cutoff)
            studies = [replace(study, sample=older) for study in studies]
    checks = [_checked(study) for study in studies]
    if biased := next((one for one in checks if one.biased), None):
        checks = [one if one.biased else replace(biased, known=()) for one in checks]
    return [
        study.with_labels(replace(one, fade=faded, fade_tested=tested))
        for study, one in zip(studies, checks, strict=True)
    ]


def _checked(study: Study) -> LabelChecks:
    coverage = Coverage.of(study)
    selection, unlabelled = (coverage.selection(), coverage.unlabelled) if coverage else (None, 0)
    if study.sample.task != "binary":
        return LabelChecks(unlabelled, selection)
    stop = censoring(study)
    known = {"flag_rate", "precision", "npv"} if selection or stop else set()
    if coverage and selection:
        known &= coverage.unbiased_metrics()
    if stop:
        known &= {"flag_rate", *known_beside(study, stop)}
    return LabelChecks(unlabelled, selection, stop, tuple(sorted(known)))
