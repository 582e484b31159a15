import pytest

from webclassify.page.sentences import clauses, ends_as_sentence, sentences

TEXT = "他说：“涨了3.5%，共1,200元。”下月再看！\nSee a.example; it is new. Done"


def test_sentence_keeps_its_stop_and_its_closing_quote():
    assert sentences(TEXT) == ["他说：“涨了3.5%，共1,200元。”", "下月再看！", "See a.example; it is new.", "Done"]


def test_no_clause_ends_inside_a_number_or_an_address():
    assert clauses(TEXT) == ["他说：“涨了3.5%", "共1,200元", "”下月再看", "See a.example", " it is new", " Done"]


@pytest.mark.parametrize(
    ("text", "ends"),
    [("“好。”", True), ("The board met on Monday and agreed to it.", True), ("Acme Inc.", False), ("作者：林", False)],
)
def test_abbreviation_ends_no_sentence(text, ends):
    assert ends_as_sentence(text) is ends
