import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from webclassify.text.postings import Batch, unpack
from webclassify.text.snippets import mark, snippet
from webclassify.text.symbols import BREAK


@given(st.lists(st.tuples(st.text("甲a 。"), st.text())))
@example([("甲", "乙" * 70_000 + "甲")])
def test_postings_give_back_every_position(pages):
    batch = Batch.of(pages)
    rebuilt = np.full(len(batch.symbols), BREAK)
    for symbol, posting in batch.postings():
        rebuilt[unpack(posting)] = symbol

    assert rebuilt.tolist() == batch.symbols.tolist()


def test_snippet_shows_the_passage_with_most_of_the_words():
    text = "补贴" + "无关" * 200 + "茶 園的補貼\n标准" + "无关" * 200
    passage, shown = snippet(text, ["茶园", "补贴"])

    assert [piece for piece, matches in passage.pieces() if matches] == ["茶 園", "補貼"]
    assert (shown, passage.text[0], passage.text[-1], len(passage.text)) == (2, "…", "…", 102)


@given(st.text("甲乙 a\n"), st.lists(st.text("甲乙a", min_size=1), max_size=3))
def test_marked_pieces_add_up_to_the_text(text, words):
    assert "".join(piece for piece, _ in mark(text, words).pieces()) == text
