"""The model card, as a Markdown reader shows it."""

import pytest
from markdown_it import MarkdownIt

import fourfold as ff


def shown(card):
    """Each line or cell's text, provided that nothing in it was read as markup but our bold."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(card)
    assert not {"html_block", "bullet_list_open", "ordered_list_open"} & {
        one.type for one in tokens
    }
    lines = [one.children for one in tokens if one.type == "inline"]
    assert {one.type for line in lines for one in line} <= {"text", "strong_open", "strong_close"}
    return ["".join(one.content for one in line) for line in lines]


def test_every_kind_has_a_short_card(made, kind):
    card = made(kind).to_markdown()
    assert len(card.splitlines()) < 70
    assert shown(card)[-1] == f"Made with fourfold {ff.__version__}."


def test_users_text_shows_as_typed_in_the_card_and_the_terminal(made, awkward):
    for name in [*awkward, "`x` <!-- ![a](b) ~~c~~ #"]:
        report = made("priced").with_words(title=name, positive_name=name)
        lines = shown(report.to_markdown())
        assert lines[0] == name
        assert f"not {name}" in lines
        assert report.to_text().startswith(name)


@pytest.mark.parametrize("name", ["12. new", "- new", "+ new", "3) new"])
def test_a_name_that_starts_a_line_starts_no_list(name):
    models = {"old": [0.2, 0.7, 0.6, 0.4], name: [0.1, 0.9, 0.3, 0.6]}
    assert f"{name} minus old:" in shown(ff.compare(truth=[0, 1, 0, 1], score=models).to_markdown())


def test_the_card_says_what_was_not_checked_and_how_it_was_made(made):
    card = made("priced").with_words(command="fourfold report `a`.csv").to_markdown()
    [checks] = (line for line in shown(card) if line.startswith("Checks:"))
    assert all(code in checks for code in made("priced").not_checked)
    assert MarkdownIt().parse(card)[-1].content == "fourfold report `a`.csv\n"
