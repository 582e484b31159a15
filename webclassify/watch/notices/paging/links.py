"""Next and numbered links, and menus of pages: plain, or through ``javascript:`` and ``onclick``."""

from webclassify.watch.notices.controls import next_controls
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.targets import is_address, target_of

NAME = "links"


def next_step(reply: Reply) -> Step | None:
    for control in next_controls(reply):
        value = control.get("value", "") if control.tag == "option" else ""
        if step := reply.step_to(value if is_address(value) else target_of(control, reply.scripts)):
            return step
    return reply.step_to(next(iter(reply.document.root.xpath("//link[@rel='next']/@href")), None))
