import io
import tempfile
import threading

import openpyxl
import pytest
from parsel import Selector
from playwright.sync_api import expect

from tests.support.attachments import docx, zipped
from tests.support.corpora import WORDS, made_up_texts, write_jsonl
from tests.support.crawling import wait_until
from tests.support.storing import store_page
from tests.support.training import TABLE, finish, outcome, store_unlabelled, upload
from webclassify.actions.labelling import in_database, uploads
from webclassify.actions.labelling.in_database import list_models
from webclassify.labelling import Recipe, starter_model
from webclassify.progress import untracked
from webclassify.store.database import Database
from webclassify.web.screens.training import begin

TWO_FILES = {"语料/体育/1.txt": "足球联赛", "语料/财经/1.txt": "股票基金"}


def zipped_by_chinese_windows():
    packed = zipped({"AAAA\\1.txt": "足球联赛".encode("gbk"), "BBBB\\1.txt": "股票基金".encode("gbk")})
    return packed.replace(b"AAAA", "体育".encode("gbk")).replace(b"BBBB", "财经".encode("gbk"))


def sizes(client):
    return [corpus["sizes"] for corpus in in_database.list_corpora(client.database).values()]


def correct(client, label, text):
    store_page(client.database, url := f"http://a.example/{text}", text=text)
    client.post("/results/page", query_string={"url": url}, data={"correction": label})


def test_user_uploads_trains_and_reads_the_matrix_by_clicks(page, tmp_path):
    page.get_by_role("link", name="模型", exact=True).click()
    page.get_by_label("语料文件").set_input_files(write_jsonl(tmp_path / "texts.jsonl", made_up_texts()))
    page.get_by_role("button", name="上传并继续").click()
    page.get_by_label("模型名称").fill("新闻")
    page.get_by_label("噪声词").fill("记者")
    page.get_by_role("button", name="开始训练").click()
    page.get_by_role("link", name="查看效果").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("新闻@1")
    expect(page.locator(".matrix tbody th")).to_have_text(sorted(WORDS))
    expect(page.locator(".matrix .right")).to_have_count(3)
    page.get_by_role("link", name="调整并重新训练").click()
    expect(page.get_by_label("噪声词")).to_have_value("记者")


@pytest.mark.parametrize(
    ("name", "content", "each"),
    [
        ("语料.CSV", TABLE.encode("gbk"), dict.fromkeys(WORDS, 12)),
        ("table.zip", zipped({"语料.csv": TABLE}), dict.fromkeys(WORDS, 12)),
        ("mac.zip", zipped(TWO_FILES | {"__MACOSX/语料/x": "x", "语料/.DS_Store": "x"}), {"体育": 1, "财经": 1}),
        ("windows.zip", zipped_by_chinese_windows(), {"体育": 1, "财经": 1}),
    ],
    ids=["gbk", "zipped table", "mac", "windows"],
)
def test_corpus_is_read_as_people_save_it(client, name, content, each):
    assert upload(client, content, name).location == "/model/train?corpus=1"
    assert sizes(client) == [each]


def test_corpus_exported_from_results_can_be_uploaded(client):
    correct(client, "体育", "足球联赛")
    correct(client, "财经", "股票基金")

    upload(client, client.get("/results/export.zip").data, "pages.zip")

    assert sizes(client) == [{"体育": 1, "财经": 1}]


@pytest.mark.parametrize(
    ("name", "content", "english", "chinese"),
    [
        ("", b"x", "Choose a file", "请先选择文件"),
        ("a.docx", b"x", "a.docx is not a csv", "不支持 a.docx 这种文件"),
        ("a.csv", b"name,words\nx,y", "a.csv has no column", "缺少“label”（类别），“text”（正文）列"),
        ("a.csv", b"label,text\nx,y", "at least two labels", "至少要有两个类别"),
        ("a.csv", b"label,text" + b"".join(b"\n%d,y" % n for n in range(501)), "at most 500", "最多 500 个"),
        ("a.zip", b"not a zip", "damaged", "无法解压 a.zip：文件已损坏"),
        ("a.zip", zipped({"1.txt": "x"}), "a.zip has no folders", "a.zip 里没有文件夹"),
        ("a.zip", zipped({"a/1.txt": "x" * 2**21}), "more than 1 MiB", "解压后超过 1 MiB"),
        ("a.xlsx", zipped({"sheet.xml": "x" * 2**21}), "more than 1 MiB", "解压后超过 1 MiB"),
    ],
    ids=["none", "kind", "columns", "one label", "many labels", "damaged", "flat", "large zip", "large workbook"],
)
def test_bad_upload_is_explained_with_no_path_of_the_server(client, monkeypatch, name, content, english, chinese):
    monkeypatch.setattr(uploads, "MAX_UNPACKED_MIB", 1)

    for language, expected in {"en": english, "zh": chinese}.items():
        reply = upload(client, content, name, headers={"Accept-Language": language})
        assert expected in Selector(reply.text).css("#corpus-note.error::text").get()
        assert tempfile.gettempdir() not in reply.text
    assert sizes(client) == []


def test_zip_writes_nothing_outside_its_own_folder(client, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    upload(client, zipped(TWO_FILES | {"../../up.txt": "x", f"{scratch}/absolute.txt": "x"}), "a.zip")

    assert list(scratch.iterdir()) == []


def test_model_is_never_opened_from_a_file(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret").write_bytes(starter_model().to_bytes())

    assert client.get("/model/show/secret").status_code == 404
    assert client.post("/model/show/secret/relabel").status_code == 404


def test_weights_and_noise_words_reach_the_model(client):
    upload(client)

    finish(
        client,
        "/model/train?corpus=1",
        name="news",
        title="5",
        terms="足球：３\n\n茶园补贴=2",
        noise_words="记者，今天",
    )

    model = in_database.kept_model(client.database, "news@1")
    assert model.segment({"title": "足球", "body": "记者今天说茶园补贴"}) == {"足球": 15, "茶园补贴": 2}


@pytest.mark.parametrize(
    "mistake",
    [{"name": "my model"}, {"name": ""}, {"title": "-1"}, {"body": "nan"}, {"terms": "补贴"}, {"terms": "!! 2"}],
)
def test_mistake_in_the_training_form_is_shown_beside_its_field(client, mistake):
    upload(client)

    reply = client.post("/model/train?corpus=1", data={"name": "news"} | mistake)

    assert Selector(reply.text).css("[aria-invalid]::attr(name)").getall() == list(mistake)


def test_find_offers_a_model_once_it_is_trained(client):
    upload(client)

    finish(client, "/model/train?corpus=1", name="news")

    assert Selector(client.get("/find/").text).css("option[value^=news][value$=美食]")


def test_corrections_are_learnt_when_asked_for(client):
    upload(client)
    correct(client, "农业", "茶园补贴")
    correct(client, "体育", "马拉松")
    assert Selector(client.get("/model/train?corpus=1").text).css("[checked]::attr(name)").getall() == ["corrections"]

    finish(client, "/model/train?corpus=1", name="news")
    screen = finish(client, "/model/train?corpus=1", name="news", corrections="on")
    finish(client, "/model/train?corpus=1", name="news", corrections="on", new_labels="on", excerpts="on")

    models = [in_database.kept_model(client.database, f"news@{version}") for version in (1, 2, 3)]
    learnt = [(sum(model.sizes), "农业" in model.labels, bool(model.captions[0][1])) for model in models]
    assert learnt == [(36, False, False), (37, False, False), (38, True, True)]
    assert "as the corpus lacks their labels: 1." in screen.get()


def test_corrections_alone_train_a_model_even_if_too_few_to_test(client):
    correct(client, "农业", "茶园补贴")
    assert "Too few labels" in client.get("/model/train").text
    correct(client, "<b>体育", "足球联赛")

    screen = finish(client, "/model/train", name="mine")

    assert screen.css(".classes tbody th a::text").getall() == ["<b>体育", "农业"]
    assert not screen.css(".matrix")


def test_stored_pages_are_learnt_from_if_ticked_and_do_not_count_in_the_score(client):
    store_unlabelled(client.database)
    upload(client)

    assert not finish(client, "/model/train?corpus=1", name="news").css("#unlabelled")
    screen = finish(client, "/model/train?corpus=1", name="news", stored_pages="on")

    assert "Of 45 unlabelled texts" in screen.css("#unlabelled::text").get()
    assert "Measured on 36 texts" in screen.get()


def test_names_need_stored_pages_that_match_them(client):
    assert "No pages to learn from" in client.get("/model/train?names=1").text
    store_unlabelled(client.database)
    assert (
        "at least two labels" in client.post("/model/train?names=1", data={"name": "a", "glossary": "体育：足球"}).text
    )

    client.post("/model/train?names=1", data={"name": "a", "glossary": "体育：足球\nspace: rocket"})

    assert "the words of space" in outcome(client).css(".bad::text").get()
    assert "网页太少：space" in client.get("/model/progress", headers={"Accept-Language": "zh"}).text


def test_training_that_fails_leads_back_to_its_filled_form(client):
    store_unlabelled(client.database)
    typed = {"name": "新闻", "glossary": "体育\nspace: rocket", "title": "5", "terms": "足球 2", "excerpts": "on"}
    client.post("/model/train?names=1", data=typed)

    path = outcome(client).css("a[data-follow]::attr(href)").get()

    form = Selector(client.get(path).text)
    assert "the words of space" in form.css("form [role=alert]::text").get()
    assert [form.css(f"#{name}::attr(value)").get() for name in ("name", "title")] == ["新闻", "5"]
    assert [form.css(f"#{name}::text").get() for name in ("glossary", "terms")] == [typed["glossary"], typed["terms"]]
    assert form.css("[checked]::attr(name)").getall() == ["excerpts"]
    client.post(path, data=typed | {"glossary": "体育：足球\n财经：股票"})
    assert outcome(client).css("button[aria-keyshortcuts=Enter]::text").get() == "Teach it"


def test_every_skipped_sheet_stays_in_view_with_its_corpus(client):
    workbook = openpyxl.Workbook()
    for row in TABLE.splitlines():
        workbook.active.append(row.split(","))
    for number in range(8):
        workbook.create_sheet(f"表{number}").append(["栏目", "稿件"])
    workbook.save(stream := io.BytesIO())

    form = upload(client, stream.getvalue(), "语料.xlsx").location

    for _ in range(2):
        remarks = Selector(client.get(form).text).css("#left-out li::text").getall()
        assert [f"sheet '表{number}': skipped" in remark for number, remark in enumerate(remarks)] == [True] * 8
    assert "Remarks on the file: 8" in client.get("/model/").text
    assert "Remarks on the file: 8" in finish(client, form, name="news").get()


def test_zip_has_its_documents_read_and_every_other_file_named(client):
    others = {"语料/体育/好.docx": docx("篮球比赛"), "语料/体育/坏.docx": b"PK", "语料/体育/空.txt": ""}
    others |= {"语料/体育/图.png": b"x", "语料/散.docx": docx("无人认领")}

    form = upload(client, zipped(TWO_FILES | others), "语料.zip", follow_redirects=True)

    assert sizes(client) == [{"体育": 2, "财经": 1}]
    remarks = " ".join(Selector(form.text).css("#left-out li::text").getall())
    assert [name in remarks for name in ("好.docx", "坏.docx", "空.txt", "图.png", "散.docx")] == [False] + [True] * 4


def test_long_label_leaves_the_matrix_in_view_on_a_phone(page, sqlite_url):
    table = TABLE.replace("体育,", "体育与健身" * 12 + ",").replace("财经,", "finance" * 8 + ",")
    with Database.open(sqlite_url) as database:
        corpus_id = in_database.add_corpus(database, io.BytesIO(table.encode()), "a.csv")
        corpus = in_database.list_corpora(database)[corpus_id]
        in_database.train_and_test(database, "long", corpus, Recipe(background=False), False, untracked)
    page.set_viewport_size({"width": 390, "height": 800})

    page.goto("/model/show/long@1")

    page.locator(".matrix").scroll_into_view_if_needed()
    for cell in page.locator(".matrix td.right").all():
        expect(cell).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_matrix_and_measures_count_the_models_answers(client):
    sport, money = WORDS["体育"], WORDS["财经"]
    upload(client, f"label,text\n体育,{sport}\n体育,{sport}\n体育,{sport}\n体育,{money}\n财经,{money}\n".encode())

    screen = finish(client, "/model/show/starter", corpus="1")

    rows = [row.css("::text").re(r"\S+") for row in screen.css(".matrix tbody tr")]
    assert rows == [["体育", "3", "1", "0"], ["财经", "0", "1", "0"]]
    assert screen.css(".figure b::text").getall() == ["80.0%", "75.0%", "87.5%", "0.0%"]


def test_stored_pages_are_labelled_again_and_explained_by_the_new_model(client):
    store_page(client.database, "http://a.example/1", text=WORDS["美食"])
    upload(client)
    finish(client, "/model/train?corpus=1", name="news")

    listing = finish(client, "/model/show/news@1/relabel")

    assert listing.css(".hits .label::text").getall() == ["美食"]
    assert "speak for “美食”" in client.get("/results/page?url=http://a.example/1").text


def test_removing_leaves_the_starter_alone(client, sqlite_url):
    upload(client)
    finish(client, "/model/train?corpus=1", name="news")

    client.post("/model/corpora/1/remove")
    assert client.get("/model/show/news@1").status_code == 200
    client.post("/model/show/news@1/remove")

    assert (sizes(client), list_models(client.database)) == ([], [])
    assert Selector(client.get("/model/").text).css(".shelf h3 a::text").getall() == ["Starter model"]


def test_work_shows_its_progress_keeps_other_work_out_and_can_be_stopped(client):
    go_on = threading.Event()
    with client.application.test_request_context():
        begin("train", "slow", lambda track: [step and go_on.wait(30) for step in track(range(4), "Fitting")])
    wait_until(lambda: '<progress value="0.25"' in client.get("/model/progress").text)

    assert "under way" in client.post("/model/show/starter/relabel").text
    client.post("/model/progress/stop")
    go_on.set()

    assert outcome(client).css("h2::text").get() == "Stopped"


def test_training_that_fails_says_why(client):
    upload(client, "label,text\n甲,的\n乙,了\n".encode())

    client.post("/model/train?corpus=1", data={"name": "news"})

    assert "no words to learn" in outcome(client).css(".bad::text").get()


def test_corpus_and_report_are_kept_by_each_database(database):
    corpus_id = in_database.add_corpus(database, io.BytesIO(TABLE.encode()), "a.csv")

    name = in_database.train_and_test(
        database, "news", in_database.list_corpora(database)[corpus_id], Recipe(), True, untracked
    )

    assert in_database.report_of(database, in_database.kept_model(database, name).fingerprint)["texts"] == 36
