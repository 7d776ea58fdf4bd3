"""The record of how a result was made, for the commands that judge no predictions."""

from fourfold import __version__
from fourfold.inputs.options import Options
from fourfold.results.report import About


def about_run(options: Options, title: str | None) -> About:
    currency = options.costs.currency if options.costs else None
    return About(__version__, options.level, options.seed, currency=currency, title=title)
