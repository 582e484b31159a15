"""A link that fills in a form and submits it: ``goPage(2)``, or ASP.NET's ``__doPostBack``."""

import re
from typing import Any
from urllib.parse import urlencode

from webclassify.notices.controls import next_controls
from webclassify.notices.expressions import Evaluation, Unknown, as_text
from webclassify.notices.model import Reply, Step
from webclassify.notices.scripts import Function
from webclassify.notices.targets import called_functions, handler_of
from webclassify.templates.document import Element

NAME = "form"

_SUBMITS = re.compile(r"\.submit\s*\(")
_FILLS = re.compile(r"""(?<![\w$])([\w$]++)['"\])]{0,4}+\.(?:value\s*+=(?!=)|val\s*+\()""")


def next_step(reply: Reply) -> Step | None:
    for control in next_controls(reply):
        for function, given in called_functions(handler_of(control), reply.scripts):
            if reply.scripts.find(_SUBMITS, function) and (step := _submit(reply, function, given)):
                return step
    return None


def _submit(reply: Reply, function: Function, given: dict[str, Any]) -> Step | None:
    evaluation = Evaluation(reply.scripts, given)
    filled = {found[1]: evaluation.value(found.end()) for found in reply.scripts.find(_FILLS, function)}
    for form in reply.document.root.iter("form"):
        fields = form.xpath(".//input[@name] | .//select[@name]")
        changed = {
            field.get("name"): as_text(filled[name])
            for field in fields
            for name in (field.get("id"), field.get("name"))
            if not isinstance(filled.get(name, Unknown()), Unknown)
        }
        if changed:
            sent = {field.get("name"): _value(field) for field in fields if _is_sent(field)} | changed
            query, action = urlencode(sent), form.get("action") or reply.url
            if form.get("method", "").lower() == "post":
                return reply.step_to(action, query)
            return reply.step_to(f"{action.partition('?')[0]}?{query}")
    return None


def _is_sent(field: Element) -> bool:
    kind = field.get("type", "").lower()
    return field.get("checked") is not None or kind not in ("submit", "button", "image", "reset", "checkbox", "radio")


def _value(field: Element) -> str:
    options = field.xpath(".//option[@selected]") or field.xpath(".//option")
    return str((options[0] if options else field).get("value", ""))
