import threading

from tests.support.crawling import wait_until
from webclassify.actions.running.background import SlowAnswer


def test_slow_question_is_worked_on_once_however_often_it_is_asked_and_anew_once_answered():
    slow, may_end, begun, answers = SlowAnswer(), threading.Event(), [], []

    def work():
        begun.append(may_end.wait())
        return len(begun)

    assert [slow.poll("question", work) for _ in range(2)] == [None, None]
    may_end.set()
    wait_until(lambda: answers.append(slow.poll("question", work)) or 2 in answers)

    assert list(filter(None, answers)) == [1, 2]
