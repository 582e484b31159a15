"""With ``render``, the browser presses the list's own pager. The step names each press since the page was opened."""

from webclassify.watch.notices.detection import find_lists
from webclassify.watch.notices.extent import says_end
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.pagers import own_next_controls

NAME = "browser"

MAX_PRESSES = 500


def next_step(reply: Reply) -> Step | None:
    if not reply.is_rendered or not (paged := [found for found in find_lists(reply) if found.has_pager]):
        return None
    presses = reply.step.presses if reply.url == reply.step.url else []  # else the last one led to another address
    control = next(own_next_controls(reply, drawn=True), None)
    if control is None or says_end(reply, paged[0]) or len(presses) >= MAX_PRESSES:
        return None
    return Step(reply.url, presses=[*presses, control.getroottree().getpath(control)])
