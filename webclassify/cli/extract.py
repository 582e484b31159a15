"""``webclassify extract``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from webclassify.cli.output import (
    as_plain_text,
    excerpt,
    for_a_person,
    print_json,
    print_rows,
    say,
    skipping,
    tell,
    track,
)
from webclassify.cores import collect_garbage_seldom
from webclassify.errors import UserError

app = typer.Typer()


@app.command()
def extract(
    files: Annotated[
        list[Path], typer.Argument(help="Saved HTML pages, in any encoding, or WARC files.", metavar="FILE...")
    ],
    url: Annotated[str, typer.Option(help="Where the page came from, to resolve its relative links.")] = "",
    markdown: Annotated[bool, typer.Option("--markdown", help="Also give the article as Markdown.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each block, and why it was kept or dropped.")
    ] = False,
) -> None:
    """Print the headline, date, main text, type and facts of saved pages.

    Example: webclassify extract notice.html --explain
    """
    from webclassify.actions.results.extract import Extraction
    from webclassify.files.warc import is_warc
    from webclassify.progress import untracked

    collect_garbage_seldom()
    with skipping() as skipped:
        # On a terminal the results are the progress, and a bar would be drawn across them.
        bar = untracked if for_a_person() else track
        for path in files if any(map(is_warc, files)) else bar(files, "Reading pages"):
            for row in Extraction(markdown, explain).rows(path, url, bar, tell):
                if isinstance(row, UserError):
                    skipped(row)
                elif for_a_person() and markdown:
                    print(as_plain_text(row["markdown"]))
                else:
                    (_show if for_a_person() else print_json)({"file": str(path)} | row)


def _show(row: dict[str, Any]) -> None:
    from webclassify.facts.stories import shown

    row = row | {"kind": row["facts"]["kind"]}
    for name in ("file", "url", "title", "page_type", "kind", "published_at", "source", "author"):
        if row.get(name):
            print(f"{name}: {as_plain_text(row[name])}")
    for name, source in row["passages"].items():
        print(as_plain_text(f"{name}: {shown(name, row['facts'][name])}    “{excerpt(source['passage'], 100)}”"))
    for medium in row["media"]:
        print(as_plain_text(f"{medium['kind']}: {medium['url']} {medium['name']}"))
    if "blocks" not in row:
        print(f"\n{as_plain_text(row['text'])}\n")
        return
    weights = ", ".join(f"{name} {weight:+.1f}" for name, weight in row["evidence"].items() if weight)
    say(f"evidence (a topic page if the sum is positive): {weights}\n")
    blocks = [block | {"text": excerpt(block["text"])} for block in row["blocks"]]
    print_rows(blocks, ("verdict", "kind", "heading", "text"))
