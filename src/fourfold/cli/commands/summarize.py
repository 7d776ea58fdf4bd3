"""fourfold summarize"""

from pathlib import Path
from typing import Annotated, Any

import typer

from fourfold.cli import options as o
from fourfold.errors import InputError


def command(
    context: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Predictions, or saved summaries to merge."),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The .json file to write.")
    ],
    truth: o.Truth = None,
    score: Annotated[o.Texts, o.option("As for report. Repeats.")] = None,
    prediction: Annotated[o.Text, o.option("As for report.")] = None,
    grade: Annotated[o.Text, o.option("As for report.")] = None,
    positive: o.Positive = None,
    threshold: o.Threshold = None,
    sweep: o.Sweep = None,
    tolerance: o.Tolerance = None,
    weight: o.Weight = None,
    id: Annotated[o.Text, o.option("Joins several files.")] = None,
    task: o.Task = None,
    classes: o.Classes = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
) -> None:
    """Reduce a shard or a day to sums, to merge and report on later."""
    from fourfold.api.loading import load_summaries
    from fourfold.api.summary import summarize
    from fourfold.api.writing import check_destination

    check_destination(output, [".json"], ())
    outputs: dict[str, Any] = {"score": score, "prediction": prediction, "grade": grade}
    given = o.shared_arguments(context.params) | {key: one for key, one in outputs.items() if one}
    summary = load_summaries(files)
    if summary and given:
        raise InputError("Summaries are merged as they are.", fix="give no option but -o.")
    summary = summary or summarize(files[0] if len(files) == 1 else files, **given)
    summary.save(output)
    typer.echo(f"{summary!r} Report on it with fourfold report.")
