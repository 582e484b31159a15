import random
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import STORIES
from webclassify.dedup import Sketch, is_duplicate

NOTICE = "".join(STORIES[6].paragraphs) + "本项目预算为{}万元，请于{}前报名。"


def prose(seed, sentences=30):
    chance = random.Random(seed)
    return ["".join(chr(chance.randrange(0x6C00, 0x6E00)) for _ in range(20)) + "。" for _ in range(sentences)]


@given(st.integers(), st.integers(0, 3), st.integers(0, 2))
def test_copy_with_text_cut_or_added_shares_a_band_and_is_a_duplicate(seed, cut, added):
    original = Sketch("标题", "".join(prose(seed)))
    copy = Sketch("另一个标题", "".join(prose(f"added {seed}", added) + prose(seed)[cut:]))

    assert set(original.bands) & set(copy.bands)
    assert is_duplicate(original, copy)
    assert is_duplicate(copy, original)


@given(st.integers(), st.integers(0, 15))
def test_texts_that_share_half_or_less_are_not_duplicates(seed, shared):
    other = prose(seed)[:shared] + prose(f"other {seed}", 30 - shared)

    assert not is_duplicate(Sketch("", "".join(prose(seed))), Sketch("", "".join(other)))


def test_traditional_characters_width_and_punctuation_play_no_part():
    assert Sketch("", "国际金价再创新高，ETF份额大增").bands == Sketch("", "國際金價再創新高 ｅｔｆ份額大增!").bands


def test_notices_that_differ_only_in_numbers_are_not_duplicates():
    notice = Sketch("第三批公告", NOTICE.format(120, "3月5日"))

    assert not is_duplicate(notice, Sketch("第三批公告", NOTICE.format(125, "3月5日")))
    assert not is_duplicate(notice, Sketch("第四批公告", notice.text))
    assert is_duplicate(notice, Sketch("转发：第三批公告", notice.text + "本文已有300人阅读。"))


def test_very_short_notices_are_told_apart_by_their_titles():
    assert not is_duplicate(Sketch("停水通知", "详见附件。"), Sketch("招聘公告", "详见附件。"))
    assert is_duplicate(Sketch("停水通知", "详见附件。"), Sketch("停水通知", "详见附件"))


def test_bands_stay_those_that_stored_indexes_hold():
    assert Sketch("", "为了让已经保存的索引仍然可用，签名不能改变。").bands[:2] == [
        -7324498035326922363,
        1091180168753873864,
    ]


def test_signatures_are_those_of_datasketch_which_is_loaded_only_in_part_and_can_still_be_imported():
    code = """
import sys
from webclassify.dedup.sketch import Sketch, _blank_signature

shingles, ours = Sketch("", "the county library opens next month").shingles, _blank_signature()
ours.update_batch([shingles])
assert "scipy.integrate" not in sys.modules

import datasketch

theirs = datasketch.MinHash(len(ours), ours.seed, hashfunc=int, scheme=ours.scheme)
theirs.update_batch(shingles.tolist())
assert ours.hashvalues.tolist() == theirs.hashvalues.tolist()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
