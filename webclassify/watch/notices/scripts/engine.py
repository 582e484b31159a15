"""The process in which QuickJS runs a page's scripts. They are given no way out: no file, socket or Python function."""

import json
import sys
from contextlib import suppress
from importlib.resources import files

import quickjs

from webclassify.isolation import restrain

ALL_SECONDS = 5  # and the five that ``restrain`` adds
MAX_MEMORY = 2**28

_OURS = ("markup.js", "dom.js", "window.js", "stand_ins.js", "visit.js")


def run(request: str, script_seconds: float) -> str:
    """``visit.js`` says what the request and the answer hold."""
    context = quickjs.Context()
    context.set_memory_limit(MAX_MEMORY)
    context.set("given", request)
    context.set("jquery", files("xstatic.pkg.jquery").joinpath("data/jquery.min.js").read_text("utf-8"))
    ours = "\n".join(files(__package__).joinpath(name).read_text("utf-8") for name in _OURS)
    # Inside a function, so that the page sees none of our names
    visit = context.eval(f"(function (given, jquery) {{ {ours} }})(JSON.parse(given), jquery)")
    context.eval("delete globalThis.given, delete globalThis.jquery")
    context.set_time_limit(script_seconds)
    while True:
        try:
            if (code := visit("next")) is None:
                break
            context.eval(f"{code}\n;void 0")
        except (quickjs.JSException, ValueError):  # the second for a text that is no Unicode, or holds a NUL
            visit("failed")
        with suppress(quickjs.JSException):
            while context.execute_pending_job():
                pass
    context.set_time_limit(-1)
    return str(visit("report"))


if __name__ == "__main__":
    restrain(ALL_SECONDS, 2 * MAX_MEMORY)
    seconds, request = sys.stdin.readline(), sys.stdin.read()
    sys.stdout.buffer.write(run(request, json.loads(seconds)).encode())
