import pytest
from parsel import Selector
from playwright.sync_api import expect

from tests.support.corpora import WORDS, made_up_texts
from tests.support.storing import store_page
from tests.support.training import finish, outcome, store_unlabelled, upload
from webclassify.actions.labelling import in_database, teaching
from webclassify.actions.labelling.stored_labels import correct_labels
from webclassify.labelling import Recipe
from webclassify.progress import untracked
from webclassify.store.database import Database

NAMES = "体育：足球 球员\n财经：股票 银行\n美食：豆腐 火锅"


@pytest.fixture
def first_page(client):
    """The address of a round's first page, for a model that was made from names."""
    store_unlabelled(client.database)
    finish(client, "/model/train?names=1", name="mine", glossary=NAMES)
    return choose(client)


def choose(client):
    client.post("/model/teach/mine@1/choose")
    return outcome(client).css("a[data-follow]::attr(href)").get()


def label_of(text):
    return max(WORDS, key=lambda label: sum(word in text for word in WORDS[label].split()))


def test_user_gets_from_names_to_a_scored_model_by_keyboard_on_a_phone(page, sqlite_url):
    with Database.open(sqlite_url) as database:
        for number, text in enumerate(made_up_texts(4)):
            store_page(database, f"http://a.example/{number}", "", text.body)
        recipe = Recipe(glossary={label: words[:8] for label, words in WORDS.items()}, background=False)
        in_database.train_and_test(database, "新闻", None, recipe, True, untracked, stored_pages=True)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/model/show/新闻@1")
    page.get_by_role("button", name="教它分类").click()

    for place in range(1, 13):
        expect(page.locator("#place")).to_have_text(f"{place} / 12")
        expect(page.locator("[aria-keyshortcuts=Enter]")).to_have_count(int(place > 1))
        page.wait_for_load_state()
        page.keyboard.press(str(1 + sorted(WORDS).index(label_of(page.locator(".prose").inner_text()))))
    expect(page.get_by_role("heading", level=2)).to_contain_text("已标注 12 个网页")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.wait_for_load_state()
    page.keyboard.press("Enter")

    expect(page.locator("#gain span")).to_have_text(["之前：新闻@1", "现在"])


def test_page_between_two_labels_is_asked_about_and_a_corrected_one_never(database):
    store_unlabelled(database)
    torn = [
        store_page(database, f"http://b.example/{end}", "", f"足球 教练 股票 基金 {end}") for end in ("今天", "目前")
    ]
    correct_labels(database, {"http://b.example/今天": "其他"})
    recipe = Recipe(glossary=WORDS)
    name = in_database.train_and_test(database, "mine", None, recipe, True, untracked, stored_pages=True)

    chosen = teaching.choose_pages(database, in_database.kept_model(database, name), (), untracked)

    assert torn[1] in chosen
    assert torn[0] not in chosen


def test_scores_before_and_after_are_on_the_newly_labelled_pages_alone(client, first_page):
    for number, label in enumerate(["体育", "体育", "财经", "财经"]):
        correct_labels(client.database, {f"http://a.example/{number + 15 * (label == '财经')}": label})
    client.post("/model/teach/mine@1/train")
    assert "on 4 newly labelled pages" in outcome(client).get()
    correct_labels(client.database, {"http://a.example/5": "体育", "http://a.example/6": "财经"})  # the second is sport

    client.post("/model/teach/mine@2/train")

    assert outcome(client).css("#gain b::text").getall() == ["50.0%", "50.0%"]
    assert in_database.kept_model(client.database, "mine@3").recipe.glossary.keys() == WORDS.keys()


def test_page_that_is_its_labels_only_example_is_said_to_be_left_out_of_the_score(client, first_page):
    correct_labels(client.database, {f"http://a.example/{number}": "体育" for number in (0, 1)})
    correct_labels(client.database, {"http://a.example/15": "财经"})

    client.post("/model/teach/mine@1/train")

    scored, left_out = outcome(client).css("#gain .hint::text").getall()
    assert "on 2 newly labelled pages" in scored
    assert left_out.endswith("only example of its label: 1.")


def test_answer_can_be_taken_back_and_a_page_of_no_label_is_not_asked_about_again(client, first_page):
    second_page = client.post(first_page, data={"label": "美食"}).location
    assert Selector(client.get(first_page).text).css(".answers .primary::attr(value)").get() == "美食"

    assert client.post(first_page, data={"label": ""}).location == second_page

    assert in_database.corrected_sizes(client.database) == {}
    skipped = first_page.partition("pages=")[2].partition("-")[0]
    assert skipped not in choose(client).partition("pages=")[2].split("-")


def test_deleted_page_and_a_wrong_address_or_label_change_nothing(client, first_page):
    assert "has been deleted" in client.get("/model/teach/mine@1?pages=999").text
    assert client.post("/model/teach/mine@1?pages=999", data={"label": "美食"}).status_code == 302
    assert client.get(f"/model/teach/mine@1?pages=x-{10**30}&at=1").status_code == 404
    assert client.post(first_page, data={"label": "航天"}).status_code == 400
    assert in_database.corrected_sizes(client.database) == {}


@pytest.mark.parametrize("ticked", [[], ["corrections"], ["stored_pages", "corrections"]])
def test_form_to_adjust_a_model_has_its_boxes_as_they_were(client, ticked):
    upload(client)
    store_unlabelled(client.database)
    correct_labels(client.database, {"http://a.example/1": "体育"})

    screen = finish(client, "/model/train?corpus=1", name="mine", **dict.fromkeys(ticked, "on"))

    form = Selector(client.get(screen.css(".heading a.button::attr(href)").get()).text)
    assert form.css("[checked]::attr(name)").getall() == ticked


def test_model_is_trained_again_as_it_was_until_its_corpus_is_removed(client):
    upload(client)
    screen = finish(client, "/model/train?corpus=1", name="mine", excerpts="on")
    store_page(client.database, "http://a.example/1")
    correct_labels(client.database, {"http://a.example/1": "体育"})
    form = Selector(client.get(screen.css(".heading a.button::attr(href)").get()).text)
    assert form.css("[checked]::attr(name)").getall() == ["excerpts"]
    client.post("/model/teach/mine@1/choose")
    assert "no more pages" in outcome(client).get()

    client.post("/model/corpora/1/remove")

    assert "Teach it" not in client.get("/model/show/mine@1").text
    client.post("/model/teach/mine@1/train")
    assert "cannot be trained again" in outcome(client).get()
