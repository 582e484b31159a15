"""Every screen and every spreadsheet, with data in it, on PostgreSQL."""

import codecs
import re
import shutil
import subprocess
from datetime import date

import pytest
from lxml import etree
from parsel import Selector

from benchmarks.screens import furnish, unlinked_addresses, walk
from tests.support.columns import ROW
from tests.support.corpora import made_up_texts, write_jsonl
from tests.support.servers import missing
from tests.support.site import STORIES, document
from webclassify.actions.running import jobs
from webclassify.demo.site import serving
from webclassify.store.database import Database
from webclassify.web.app import create_app

HEADLINES = ["=1+1 体育彩票开奖公告", "+86-10-12345 热线开通", "@SUM(1,2) 𠮷野家开业", "-2+3 度的冬泳比赛"]
OFFICE = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text")}

pytestmark = pytest.mark.usefixtures("quick_jobs")


@pytest.fixture
def visitor(postgres_url):
    with Database.open(postgres_url) as database:
        client = create_app(database).test_client()
        client.database = database
        yield client


def run(database, spider, seed):
    assert jobs.wait_for_job(database, jobs.start_job(database, spider, {"seeds": seed}).id).state == "finished"


def publish(site, headlines):
    """At the head of the site's one column."""
    for headline in headlines:
        number = len(site.routes)
        text = f'<p>=HYPERLINK("http://a.example/{number}")</p><p>{STORIES[number].paragraphs[0]}</p>'
        site[f"/a/{number}.html"] = document(
            headline, f"<h1>{headline}</h1><div>发布时间：{date.today()}</div><div>{text}</div>"
        )
    titles = {path: Selector(page).css("h1::text").get() for path, page in site.routes.items() if path != "/"}
    rows = [ROW.format(href=path, title=title, day=date.today()) for path, title in reversed(titles.items())]
    site["/"] = document("通知公告", f'<ul class="list">{"".join(rows)}</ul>')


def opened_by_libreoffice(files, folder):
    """The cells of each file, as Calc understands them."""
    program = shutil.which("soffice") or missing("LibreOffice", "apt-get install libreoffice-calc")
    for name, data in files.items():
        (folder / name).write_bytes(data)
    command = [program, f"-env:UserInstallation={folder.as_uri()}/profile", "--convert-to", "fods"]
    # Without its dialog, Calc must be told the encoding that a csv file's byte order mark gives.
    for suffix, options in ((".xlsx", []), (".csv", ["--infilter=CSV:44,34,76"])):
        names = [name for name in files if name.endswith(suffix)]
        subprocess.run([*command, *options, *names], cwd=folder, check=True, capture_output=True)
    sheets = {name: (folder / name).with_suffix(".fods") for name in files}
    if not all(sheet.exists() for sheet in sheets.values()):
        missing("LibreOffice Calc", "apt-get install libreoffice-calc")
    return {name: etree.parse(sheet).xpath("//table:table-cell", namespaces=OFFICE) for name, sheet in sheets.items()}


def test_every_screen_opens_in_both_languages_and_none_shows_a_made_up_name(visitor, tmp_path):
    def visit(address):
        replies = [visitor.get(address, headers={"Accept-Language": language}) for language in ("en", "zh")]
        assert replies[0].status_code == replies[1].status_code, address
        pages = [Selector(reply.text) for reply in replies if reply.mimetype == "text/html"]
        shown = "//text()[not(ancestor::pre)]"  # a log is as the command wrote it
        return replies[0], " ".join(text for page in pages for text in page.xpath(shown).getall())

    with serving(0) as home:
        furnish(visitor.database, write_jsonl(tmp_path / "corpus.jsonl", made_up_texts()), home)
        run(visitor.database, "topic", f"{home}channel1/")
        screens = walk(visitor, list(unlinked_addresses(visitor, visitor.database, home)), visit)

    assert [route for route, texts in screens.items() if not texts] == []
    made_up = re.compile(r"\b(?:topic|site|collect)-[0-9a-f]{8}\b|\btask-\d")
    assert [route for route, texts in screens.items() if made_up.search(" ".join(texts))] == []


def test_downloaded_sheets_open_in_libreoffice_with_chinese_intact_and_no_formula(visitor, site, tmp_path):
    # A brief tells only of what has appeared since the first check.
    for headlines in (["关于春季防火的通知", "关于夏季防汛的通知", "关于秋收的通知"], HEADLINES):
        publish(site, headlines)
        run(visitor.database, "collect", site.url())
    run(visitor.database, "site", site.url())
    [family] = [number for number in (1, 2) if "冬泳" in visitor.get(f"/learn/family/{number}/table.csv").text]
    downloads = {f"results-{kind}.{kind}": f"/results/export.{kind}" for kind in ("xlsx", "csv")}
    downloads |= {f"table-{kind}.{kind}": f"/learn/family/{family}/table.{kind}" for kind in ("xlsx", "csv")}
    files = {
        name: visitor.get(path).data for name, path in (downloads | {"brief.xlsx": "/watch/brief/download"}).items()
    }

    sheets = opened_by_libreoffice(files | {"unguarded.csv": b"title\n=1+1\n"}, tmp_path)

    formula = f"{{{OFFICE['table']}}}formula"
    assert [name for name, cells in sheets.items() if any(cell.get(formula) for cell in cells)] == ["unguarded.csv"]
    for name in files:
        texts = {"".join(cell.xpath("text:p//text()", namespaces=OFFICE)) for cell in sheets[name]}
        guard = "'" if name.endswith(".csv") else ""  # a csv file has no other way to say that a cell is text
        assert files[name].startswith(codecs.BOM_UTF8) == bool(guard)
        assert texts >= {guard + headline for headline in HEADLINES}, name
