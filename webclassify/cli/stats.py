"""``webclassify stats``."""

import typer

from webclassify.cli import options
from webclassify.cli.output import for_a_person, print_json, print_rows, tell
from webclassify.opening import open_database

app = typer.Typer()
_MOST_SHOWN = 20


@app.command()
@options.grouped
def stats(chosen: options.PageFilters, db: options.Database = None) -> None:
    """Count the stored pages: in all, and by label, site and crawl.

    Example: webclassify stats --since 2024-01-01
    """
    from webclassify.actions.results import stats as action
    from webclassify.actions.results.search import parse_filters, require_known, undated_sentences

    filters = parse_filters(**chosen)
    with open_database(db) as database:
        require_known(database, filters)
        found = action.stats(database, filters)
    tell(*undated_sentences(found["undated_left_out"]))
    if not for_a_person():
        print_json(found)
        return
    print("Pages: {pages:,}, of which duplicates: {duplicates:,}, undated: {undated:,}".format(**found))
    if found["first_published"]:
        print("Published: {first_published:.10} to {last_published:.10}".format(**found))
    print("Attachments: {attachments:,}, of which not wholly read: {unread_attachments:,}".format(**found))
    for group in ("label", "site", "crawl"):
        if rows := found[f"{group}s"]:
            print()
            print_rows((row | {group: row[group] or "(none)"} for row in rows[:_MOST_SHOWN]), [group, "pages"])
            if len(rows) > _MOST_SHOWN:
                print(f" and {len(rows) - _MOST_SHOWN:,} more")
