"""Phrases for the fixes that errors suggest, in the caller's terms: flags, or Python keywords."""

from fourfold.errors import in_shell, option


def add(options: str) -> str:
    """The instruction to give these options: one adds a flag, but passes a keyword."""
    return f"{'add' if in_shell() else 'pass'} {options}"


def add_option(name: str, value: object = None) -> str:
    """`add --task regression`, or `pass task='regression'`."""
    return add(option(name, value))


def quoted_options(**values: object) -> str:
    """`--score 'p' --positive 2`, or `score='p', positive=2`. Text is always quoted."""
    if in_shell():
        return " ".join(f"{option(name)} {value!r}" for name, value in values.items())
    return ", ".join(option(name, value) for name, value in values.items())


def score_for_each() -> str:
    """How to give a score for each class, up to the word `each`."""
    return f"give one {option('score')} for each" if in_shell() else "give score= a column for each"
