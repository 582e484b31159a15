"""Going through the Model screens with Flask's test client."""

import io

from parsel import Selector

from tests.support.corpora import made_up_texts
from tests.support.crawling import wait_until
from tests.support.storing import store_page

TABLE = "类别,正文\n" + "".join(f"{text.label},{text.body}\n" for text in made_up_texts())


def upload(client, content=None, name="语料.csv", **options):
    return client.post("/model/", data={"corpus": (io.BytesIO(content or TABLE.encode()), name)}, **options)


def outcome(client):
    wait_until(lambda: "data-live" not in client.get("/model/progress").text)
    return Selector(client.get("/model/progress").text).css("#work")


def finish(client, path, **form):
    assert client.post(path, data=form).location == "/model/progress"
    return Selector(client.get(outcome(client).css("a::attr(href)").get()).text)


def store_unlabelled(database):
    for number, text in enumerate(made_up_texts(15, seed=1)):
        store_page(database, f"http://a.example/{number}", "", text.body)
