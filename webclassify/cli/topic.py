"""``webclassify topic``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows
from webclassify.errors import UserError
from webclassify.opening import open_database

app = typer.Typer(name="topic", help="See what a crawl would look for, and import concepts.")

Model = Annotated[str | None, typer.Option(help="A model file, or a name in the database. Default: the starter model.")]
Taxonomy = Annotated[Path | None, typer.Option(help="A concept tree. Default: the one that ships with webclassify.")]


@app.command("list")
def list_(
    containing: Annotated[str, typer.Argument(help="Only names that contain this text.")] = "",
    model: Model = None,
    taxonomy: Taxonomy = None,
    db: options.Database = None,
) -> None:
    """List the labels and concepts that -a topic= takes.

    Example: webclassify topic list 能源
    """
    from webclassify.find.topics import list_topics

    print_rows(list_topics(containing, model, taxonomy, db), ["topic", "kind", "words"])


@app.command()
def show(
    topic: Annotated[str | None, typer.Argument(help="Labels or concepts, separated by commas.")] = None,
    keywords: Annotated[str | None, typer.Option(help="Words, separated by commas.")] = None,
    exclude: Annotated[str | None, typer.Option(help="Words that put a page off the topic.")] = None,
    describe: Annotated[str | None, typer.Option(help="A sample text, or a file or folder of them.")] = None,
    crawl: Annotated[
        str | None, typer.Option(help="Instead, the topic of this crawl, with what it has learnt.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many terms.")] = 40,
    model: Model = None,
    taxonomy: Taxonomy = None,
    db: options.Database = None,
) -> None:
    """Print a topic's terms, their weights, and where each came from.

    Example: webclassify topic show 光伏 --keywords 补贴
    """
    from webclassify.find.topics import show_topic, show_topic_of_crawl

    named = {"topic": topic, "keywords": keywords, "exclude": exclude, "describe": describe}
    given = {name: str(value) for name, value in (named | {"model": model, "taxonomy": taxonomy}).items() if value}
    if crawl and given:
        raise UserError(f"A crawl has its own topic. Leave out --crawl, or {', '.join(given)}.")
    if crawl:
        with open_database(db) as database:
            terms = show_topic_of_crawl(database, crawl)
    else:
        terms = show_topic(given, db)
    print_rows(terms[:limit], ["term", "weight", "from"])


@app.command("import")
def import_(
    dump: Annotated[Path, typer.Argument(help="structure.rdf.u8(.gz), or Curlie's archive, folder or -s.tsv file.")],
    out: Annotated[Path, typer.Option(help="The concept tree to write, for -a taxonomy=.")],
    under: Annotated[str, typer.Option(help="Only this branch.")] = "",
) -> None:
    """Turn a dump of the Open Directory or Curlie into a concept tree.

    Example: webclassify topic import curlie-rdf-all.tar.gz --under World/Chinese_Simplified --out curlie.txt
    """
    from webclassify.find.topics import import_directory

    print_rows([{"file": str(out), "concepts": import_directory(dump, out, under)}], ["file", "concepts"])
