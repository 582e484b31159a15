"""What is new in the watched columns, and how a notice changed."""

from flask import Blueprint, abort, render_template, request

from webclassify.actions.running import board
from webclassify.actions.running.delivery.report import KINDS
from webclassify.watch.changes import diff_of_change
from webclassify.web.screens import database
from webclassify.web.screens.watch import find_column

blueprint = Blueprint("watch_changes", __name__, url_prefix="/watch/changes")

CHANGES_PER_PAGE = 50
MAX_DIFF_LINES = 1000
_MAX_ID = 2**31 - 1


@blueprint.get("/")
def changes() -> str:
    source_id, run_id, before = (_number(name) for name in ("column", "run", "before"))
    kind = request.args.get("kind") if request.args.get("kind") in KINDS else None
    found = board.headlines(
        database(), CHANGES_PER_PAGE + 1, before=before, source_id=source_id, run_id=run_id, kind=kind
    )
    return render_template(
        "watch/changes.html",
        changes=found[:CHANGES_PER_PAGE],
        has_more=len(found) > CHANGES_PER_PAGE,
        column=source_id and find_column(source_id),
        scope={"column": source_id, "run": run_id},
        kind=kind,
        before=before,
    )


@blueprint.get(f"/<int(max={_MAX_ID}):change_id>")
def change(change_id: int) -> str:
    found = board.headlines(database(), 1, id=change_id) or abort(404)
    edits = diff_of_change(database(), change_id)
    return render_template(
        "watch/change.html", change=found[0], edits=edits[:MAX_DIFF_LINES], left_out=len(edits[MAX_DIFF_LINES:])
    )


def _number(name: str) -> int | None:
    return min(max(0, request.args.get(name, 0, int)), _MAX_ID) or None
