"""A link that fills in a form and submits it: ``goPage(2)``, or ASP.NET's ``__doPostBack``."""

import re
from typing import Any
from urllib.parse import urlencode

from webclassify.page.controls import names_a_change
from webclassify.templates.document import Element
from webclassify.watch.notices.expressions import Evaluation, Unknown, as_text
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.pagers import asks_questions, own_next_controls
from webclassify.watch.notices.scripts import Function
from webclassify.watch.notices.targets import called_functions, handler_of

NAME = "form"

_SUBMITS = re.compile(r"\.submit\s*\(")
_FILLS = re.compile(r"""(?<![\w$])([\w$]++)['"\])]{0,4}+\.(?:value\s*+=(?!=)|val\s*+\()""")
_AIMS = re.compile(r"""\.action\s*+=(?!=)|\.(?:attr|prop|setAttribute)\(\s*+["']action["']\s*+,""")


def next_step(reply: Reply) -> Step | None:
    for control in own_next_controls(reply) if reply.scripts.find(_SUBMITS) else ():
        for function, given in called_functions(handler_of(control), reply.scripts):
            if reply.scripts.find(_SUBMITS, function) and (step := _submit(reply, control, function, given)):
                return step
    return None


def _submit(reply: Reply, control: Element, function: Function, given: dict[str, Any]) -> Step | None:
    evaluation = Evaluation(reply.scripts, given)
    filled = {found[1]: evaluation.value(found.end()) for found in reply.scripts.find(_FILLS, function)}
    aims = [evaluation.value(found.end()) for found in reply.scripts.find(_AIMS, function)]
    if not all(isinstance(aim, str) for aim in aims):
        return None
    for form in _forms_meant(reply, control, function):
        fields = form.xpath(".//input[@name] | .//select[@name]")
        changed = {
            field.get("name"): as_text(filled[name])
            for field in fields
            for name in (field.get("id"), field.get("name"))
            if not isinstance(filled.get(name, Unknown()), Unknown)
        }
        if changed:
            sent = {field.get("name"): _value(field) for field in fields if _is_sent(field)} | changed
            query, action = urlencode(sent), aims[-1] if aims else form.get("action") or reply.url
            if form.get("method", "").lower() == "post":
                return reply.step_to(action, query)
            step = reply.step_to(f"{action.partition('?')[0]}?{query}")
            return None if step and names_a_change(step.url) else step
    return None


def _forms_meant(reply: Reply, control: Element, function: Function) -> list[Element]:
    """The one that the function names, else the one around the control, else any that asks the reader nothing."""
    words = set(re.findall(r"[\w$-]+", reply.scripts.source[function.start : function.end]))
    forms = list(reply.document.root.iter("form"))
    named = [form for form in forms if {form.get("name"), form.get("id")} & words]
    return named or list(control.iterancestors("form")) or [form for form in forms if not asks_questions(form)]


def _is_sent(field: Element) -> bool:
    kind = field.get("type", "").lower()
    return field.get("checked") is not None or kind not in ("submit", "button", "image", "reset", "checkbox", "radio")


def _value(field: Element) -> str:
    options = field.xpath(".//option[@selected]") or field.xpath(".//option")
    return str((options[0] if options else field).get("value", ""))
