"""How a result was made: the methods behind its intervals, and the command and version."""

from collections import defaultdict
from typing import Any

from fourfold.measures.section import title
from fourfold.render.blocks import Block, Paragraph, Section, Table
from fourfold.render.wording import percent
from fourfold.report.result import About


def made_with(about: About) -> str:
    return f"Made with fourfold {about.version}"


def provenance(result: Any) -> list[Section]:
    about: About = result.about
    made = [("version", f"fourfold {about.version}")]
    made += [("command", about.command)] if about.command else []
    made += [("data", about.data)] if about.data else []
    methods = _methods(result)
    made += [("seed", str(about.seed))] if methods else []
    return [
        *([Section("methods", "Methods", methods, place="folded")] if methods else []),
        Section("made", "How this page was made", [Table(("", ""), made, (0, 1))], place="folded"),
    ]


def _methods(result: Any) -> list[Block]:
    used = [(title(name), one.method) for name, one in getattr(result, "metrics", {}).items()]
    used += [(title(one.metric), one.method) for one in getattr(result, "differences", ())]
    used += [("Effect", one.method) for one in getattr(result, "effects", ())]
    if decision := getattr(result, "decision", None):
        used += [("The rule's cost", decision.cost.method), ("Saving", decision.saving.method)]
    users = defaultdict(list)
    for name, method in dict.fromkeys(used):
        if method:
            users[method].append(name)
    if not users:
        return []
    about = result.about
    rows = [(", ".join(names), method) for method, names in users.items()]
    return [
        Paragraph(
            f"Intervals are at the {percent(about.level)} level, and treat "
            f"{' and '.join(about.resampled)} as independent."
        ),
        Table(("for", "interval"), rows, (0, 1)),
    ]
