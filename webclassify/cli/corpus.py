"""``webclassify corpus``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli.options import Corpus, Database
from webclassify.cli.output import print_rows, tell, track
from webclassify.opening import open_database

app = typer.Typer(name="corpus", help="Build and check a training corpus.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(help="The corpus to add to: a folder a label. It is made if need be.")]
_ADDED = ["label", "added", "skipped"]


@app.command("import")
def import_texts(
    source: Annotated[Path, typer.Argument(help="A folder a label (Sogou, THUCNews, Fudan), csv, xlsx or jsonl.")],
    folder: Folder,
    label: Annotated[str | None, typer.Option(help="Put every text, or HTML file, under this label.")] = None,
) -> None:
    """Copy texts into a corpus, as UTF-8 files. Texts that are there already are skipped.

    Example: webclassify corpus import saved_pages my_corpus --label 政策
    """
    from webclassify.actions.labelling import corpus as action

    print_rows(action.import_texts(source, folder, label, track), _ADDED)


@app.command()
def add(
    folder: Folder,
    urls: Annotated[list[str] | None, typer.Argument(help="Stored pages to add.")] = None,
    label: Annotated[str | None, typer.Option(help="The label to add them under. Default: each page's own.")] = None,
    crawl: Annotated[str | None, typer.Option(help="Only pages of this crawl.")] = None,
    site: Annotated[str | None, typer.Option(help="Only pages of this host.")] = None,
    labelled: Annotated[str | None, typer.Option(help="Only pages that now have this label.")] = None,
    corrected: Annotated[bool, typer.Option("--corrected", help="Only pages whose label was corrected.")] = False,
    db: Database = None,
) -> None:
    """Add crawled pages to a corpus, without withdrawn notices and repeats.

    Example: webclassify corpus add my_corpus --site zfcg.example.gov.cn --label 招标
    """
    from webclassify.actions.labelling.corpus import add_texts
    from webclassify.actions.labelling.stored_labels import stored_texts

    choice = {"urls": urls or (), "crawl": crawl, "site": site, "label": labelled, "corrected": corrected}
    with open_database(db) as database:
        texts, left_out = stored_texts(database, label, **choice)
    print_rows(add_texts(texts, folder, track), _ADDED)
    tell(*left_out.sentences)


@app.command()
def sizes(corpus: Corpus) -> None:
    """Count each label's texts.

    Example: webclassify corpus sizes my_corpus
    """
    from webclassify.actions.labelling.corpus import label_sizes
    from webclassify.labelling.corpus import read_corpus

    print_rows(label_sizes(read_corpus(corpus, track)), ["label", "texts", "median_length"])


@app.command()
def duplicates(corpus: Corpus) -> None:
    """List texts that repeat an earlier one. Nothing is deleted.

    Example: webclassify corpus duplicates my_corpus
    """
    from webclassify.actions.labelling.corpus import find_duplicates
    from webclassify.labelling.corpus import read_corpus

    print_rows(
        find_duplicates(read_corpus(corpus, track), track), ["id", "label", "duplicate_of", "its_label", "title"]
    )


@app.command()
def suspects(corpus: Corpus) -> None:
    """List texts whose label is likely wrong, the likeliest first.

    Example: webclassify corpus suspects my_corpus
    """
    from webclassify.actions.labelling.corpus import find_suspects
    from webclassify.labelling.corpus import read_corpus

    print_rows(find_suspects(read_corpus(corpus, track), track), ["id", "label", "suggested", "score", "title"])
