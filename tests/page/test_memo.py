"""Remembered answers."""

from webclassify.page.memo import LONGEST_TEXT, MOST_TEXTS, memoised


def test_a_short_text_is_worked_out_once_and_a_long_one_is_never_kept() -> None:
    asked: list[str] = []
    ask, long = memoised(asked.append), "长" * (LONGEST_TEXT + 1)

    for text in ("首页", long, "首页", long):
        ask(text)

    assert asked == ["首页", long, long]


def test_old_answers_make_room_for_new_ones() -> None:
    asked: list[str] = []
    ask = memoised(asked.append)

    for number in [*range(MOST_TEXTS + 1), 0]:
        ask(str(number))

    assert asked.count("0") == 2
