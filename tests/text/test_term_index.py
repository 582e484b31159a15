"""Finding terms in a large list."""

import pickle
import subprocess
import sys

from hypothesis import example, given
from hypothesis import strategies as st

from webclassify.labelling.space import Vocabulary
from webclassify.text.term_index import TermIndex, hashes_of

TERMS = st.lists(st.text("足球篮a", max_size=3))


@given(TERMS, TERMS)
@example(["ag", "条"], ["条", "ag", "agag", "条条"])  # their bytes in memory are the same
def test_a_term_is_found_at_its_first_place_or_not_at_all(listed: list[str], wanted: list[str]) -> None:
    places = TermIndex(hashes_of(listed)).places(wanted)

    assert places.tolist() == [listed.index(term) if term in listed else -1 for term in wanted]


def test_a_vocabulary_that_has_been_used_still_finds_its_words_in_another_process() -> None:
    vocabulary = Vocabulary(["篮球", "足球"])
    vocabulary.count([{"足球": 1}])
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).count([{'\\u8db3\\u7403': 1}]).indices)"

    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(vocabulary), capture_output=True, check=True)

    assert done.stdout.strip() == b"[1]"
