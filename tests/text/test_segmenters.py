import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.errors import UserError
from webclassify.text import SEGMENTERS, Segmenter, fold
from webclassify.text.keywords import top_keywords
from webclassify.text.matching import MaximumMatcher
from webclassify.text.rarity import idfs
from webclassify.text.segmenters import read_words

each_segmenter = pytest.mark.parametrize(
    "segmenter", [Segmenter(name, ("低空经济", "Ａ股"), ("点击进入",)) for name in SEGMENTERS], ids=SEGMENTERS
)


def test_folding_removes_width_case_and_traditional_forms():
    assert fold("ＮＢＡ體育，Go\u3000①") == "nba体育,go 1"


@each_segmenter
def test_mixed_text_is_cut_into_folded_words_without_stop_words(segmenter):
    assert segmenter.terms("我們的足球和C++、iPhone15！") == ["足球", "c++", "iphone15"]


@each_segmenter
def test_plain_english_is_cut_into_words(segmenter):
    assert segmenter.terms("The striker scored in the final.") == ["striker", "scored", "final"]


@each_segmenter
def test_user_words_stay_whole_and_noise_words_go(segmenter):
    assert segmenter.terms("点击进入低空经济，A股") == ["低空经济", "a股"]


@each_segmenter
def test_nul_and_lone_surrogates_cost_no_text(segmenter):
    assert segmenter.terms("足球\0篮球\ud800排球") == ["足球", "篮球", "排球"]


def test_user_words_do_not_leak_into_other_segmenters():
    Segmenter(words=("低空经济",)).terms("低空经济")

    assert Segmenter().terms("低空经济") == ["低空", "经济"]


def test_unknown_segmenter_is_refused_with_the_known_ones():
    with pytest.raises(UserError, match="forward, backward"):
        Segmenter("fast")


def test_directions_of_matching_differ_and_bidirectional_takes_fewer_fragments():
    matcher = MaximumMatcher(["研究", "研究生", "生命", "起源", "原子", "结合", "合成", "成分", "分子"])

    assert matcher.forward("研究生命起源") == ["研究生", "命", "起源"]
    assert matcher.backward("研究生命起源") == matcher.bidirectional("研究生命起源") == ["研究", "生命", "起源"]
    assert MaximumMatcher(["中国人", "人民"]).bidirectional("中国人民") == ["中国人", "民"]


@given(st.lists(st.text("甲乙丙a", min_size=1, max_size=4)), st.text("甲乙丙", max_size=20))
def test_matching_loses_nothing_and_gives_only_words_or_characters(words, text):
    matcher = MaximumMatcher(words)

    for cut in (matcher.forward(text), matcher.backward(text), matcher.bidirectional(text)):
        assert "".join(cut) == text
        assert all(len(word) == 1 or word in words for word in cut)


def test_word_list_may_be_in_jiebas_form(tmp_path):
    (tmp_path / "words.txt").write_text(
        "# 术语\n低空经济 20 n\n\n算力 nz\n大模型、智算 云原生\n算力\n", encoding="utf-8"
    )

    assert read_words(tmp_path / "words.txt") == ("低空经济", "算力", "大模型", "智算", "云原生")


def test_rarer_terms_have_a_higher_idf():
    the, people, football, kubernetes = idfs(["the", "people", "足球", "kubernetes"])

    assert the < people < football < kubernetes


def test_keywords_are_rare_frequent_words_and_never_numbers_or_characters():
    assert top_keywords({"问题": 3, "光伏": 3, "2024": 9, "桥": 9, "5g": 2}) == ["光伏", "5g", "问题"]
