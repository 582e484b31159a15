"""What is new in the watched columns, and how a notice changed."""

from functools import partial

from flask import Blueprint, abort, render_template, request

from webclassify.actions.running import board
from webclassify.actions.running.delivery.report import KINDS
from webclassify.watch.changes import diff_of_change
from webclassify.web.paging import paged
from webclassify.web.screens import database
from webclassify.web.screens.watch import MAX_ID, find_column

blueprint = Blueprint("watch_changes", __name__, url_prefix="/watch/changes")

CHANGES_PER_PAGE = 50
MAX_DIFF_LINES = 1000


@blueprint.get("/")
def changes() -> str:
    source_id, run_id = _number("column"), _number("run")
    kind = request.args.get("kind") if request.args.get("kind") in (*KINDS, board.FIRST_CHECK) else None
    read = partial(board.headlines, database(), source_id=source_id, run_id=run_id, kind=kind)
    return render_template(
        "watch/changes.html",
        changes=paged(read, CHANGES_PER_PAGE),
        column=source_id and find_column(source_id),
        scope={"column": source_id, "run": run_id},
        kind=kind,
    )


@blueprint.get(f"/<int(max={MAX_ID}):change_id>")
def change(change_id: int) -> str:
    found = board.headlines(database(), 1, id=change_id) or abort(404)
    edits = diff_of_change(database(), change_id)
    return render_template(
        "watch/change.html", change=found[0], edits=edits[:MAX_DIFF_LINES], left_out=len(edits[MAX_DIFF_LINES:])
    )


def _number(name: str) -> int | None:
    return min(max(0, request.args.get(name, 0, int)), MAX_ID) or None
