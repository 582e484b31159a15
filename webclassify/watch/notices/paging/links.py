"""Next and numbered links, and menus of pages, that state their address."""

from webclassify.page.pager_words import pager_role
from webclassify.page.urls import site_of
from webclassify.watch.notices.controls import label_of
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.pagers import lists_controls
from webclassify.watch.notices.targets import is_address, stated_target

NAME = "links"


def next_step(reply: Reply) -> Step | None:
    for control in lists_controls(reply):
        value = control.get("value", "") if control.tag == "option" else ""
        step = reply.step_to(value if is_address(value) else stated_target(control))
        if step and (site_of(step.url) == site_of(reply.url) or pager_role(label_of(control)) == "next"):
            return step
    return reply.step_to(next(iter(reply.document.root.xpath("//link[@rel='next']/@href")), None))
