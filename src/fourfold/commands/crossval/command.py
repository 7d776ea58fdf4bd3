"""The declaration of `cross_validate`, which takes an estimator and so has no shell command."""

from fourfold.spec.commands import Command

COMMAND = Command("cross_validate", None, function="cross_validate")
