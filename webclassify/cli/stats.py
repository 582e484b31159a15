"""``webclassify stats``."""

import sys

import typer

from webclassify.cli import filter_options as by
from webclassify.cli import options
from webclassify.cli.output import for_a_person, print_json, print_rows

app = typer.Typer()
_MOST_SHOWN = 20


@app.command()
def stats(
    db: options.Database = None,
    label: by.Label = None,
    unlabelled: by.Unlabelled = False,
    site: by.Site = None,
    crawl: by.Crawl = None,
    since: by.Since = None,
    until: by.Until = None,
    originals: by.Originals = False,
) -> None:
    """Count the stored pages: in all, and by label, site and crawl.

    Example: webclassify stats --since 2024-01-01
    """
    from webclassify.actions.results import stats as action
    from webclassify.actions.results.search import parse_filters, require_known, undated_sentences
    from webclassify.store.database import Database

    filters = parse_filters(
        label=label, unlabelled=unlabelled, site=site, crawl=crawl, since=since, until=until, originals=originals
    )
    with Database.open(db, create=False) as database:
        require_known(database, filters)
        found = action.stats(database, filters)
    for sentence in undated_sentences(found["undated_left_out"]):
        print(sentence, file=sys.stderr)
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
