import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.errors import UserError
from webclassify.text.query import MAX_DEPTH, Like, is_in, or_else, parse_query, words_of

WORDS = ["茶园", "补贴", "物业", "ai"]
TYPED = st.lists(st.sampled_from([*WORDS, "OR", "AND", "NOT", "-", " ", " ", "(", ")", '"', "，", "|"]), max_size=10)


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("器械 OR 耗材 采购", "(器械 OR 耗材) 采购"),
        ("（器械｜耗材）且 NOT 物业", "(器械 OR 耗材) -物业"),
        ("器械，耗材、－物业", "(器械 OR 耗材) -物业"),
        ("医用 耗材, 器械 -物业, 试剂", "((医用 耗材) OR 器械 OR 试剂) -物业"),
        ("采购 (器械，试剂)", "采购 (器械 OR 试剂)"),
        ("(医用 耗材) 或 器械 -(物业 OR 保洁)", "((医用 耗材) OR 器械) -(物业 OR 保洁)"),
        ('“data  centre” "-5" ZC-2025 - or', '"data centre" "-5" ZC-2025 "-" or'),
        ("OR 国办发（2024 12号) )", "国办发 2024 12号"),
    ],
)
def test_words_are_understood(typed, understood):
    assert str(parse_query(typed, commas_are_or=True)) == understood


@given(TYPED, st.sets(st.sampled_from(WORDS)))
def test_saved_words_mean_what_was_typed(pieces, present):
    query, text = parse_query("".join(pieces), commas_are_or=True), "。".join(sorted(present))
    assert is_in(parse_query(str(query)), text) == is_in(query, text)


def test_phrase_needs_its_words_in_a_row():
    query = parse_query('"data centre" -AI')
    texts = ["A Data Centre, he said", "centre of data", "data centre for AI"]
    assert [is_in(query, text) for text in texts] == [True, False, False]
    assert (words_of(query), words_of(query, wanted=False)) == (["data centre"], ["AI"])


def test_likeness_stands_in_for_wanted_words_but_not_for_those_ruled_out():
    query = or_else(parse_query("器械 -物业"), Like({"彩超": 2, "监护仪": 1, "透析": 1}, 0.5))
    texts = ["器械", "彩超", "监护仪", "监护仪和透析", "彩超室物业"]
    assert [is_in(query, text) for text in texts] == [True, True, False, True, False]


def test_deep_brackets_are_refused():
    with pytest.raises(UserError, match="nested"):
        parse_query("(" * (MAX_DEPTH + 1) + "茶园")
