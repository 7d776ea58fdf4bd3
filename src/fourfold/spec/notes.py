"""Notes: what was inferred, assumed or left out, for the first screen."""

from fourfold.records import record


@record
class Note:
    """One remark for the first screen. Code decides by `code`, and only ever shows `text`."""

    code: str
    """What kind of note it is, such as `left-out`. It is saved with the report."""
    text: str
    shareable: bool = False
    """Whether a copy without rows may keep it: the text can hold no value from the data's cells
    other than the names of classes and columns, and no count of rows that could be under ten."""
