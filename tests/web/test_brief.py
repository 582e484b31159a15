from parsel import Selector

from tests.support.county import collect_county
from webclassify.actions.running.digests import list_digests

CHINESE = {"Accept-Language": "zh"}


def shown(client, path, css):
    return [
        "".join(found.css("::text").getall()).strip()
        for found in Selector(client.get(path, headers=CHINESE).text).css(css)
    ]


def test_subject_is_previewed_read_as_a_brief_and_mailed(client, site):
    for is_second_day in (False, True):
        collect_county(client.database, site, is_second_day=is_second_day)
    form = {"name": "器械", "words": "医疗设备，医用耗材 -物业", "budget_over": "很多"}
    refused = Selector(client.post("/watch/subjects/", data=form, headers=CHINESE).text)
    assert "须是金额" in refused.css("#budget_over-note::text").get()
    assert refused.css("#words::text").get() == form["words"]

    client.post("/watch/subjects/", data=form | {"budget_over": ""})
    assert shown(client, "/watch/subjects/1", "#matched h2") == ["最近 30 天匹配 4 篇"]
    assert shown(client, "/results/?subject=器械&originals=1", ".tally h2") == ["共 4 篇"]
    assert client.get("/watch/subjects/1/words").status_code == 200

    brief = "/watch/brief/?of=subject-1"
    client.post("/watch/brief/star", query_string={"url": site.url("/zbgg/12.html")})
    assert shown(client, brief, "section h2") == ["招标采购 2", "更正 1", "政策文件 1"]
    assert shown(client, brief, ".watch-brief button") == ["★ 已关注", *["☆ 关注"] * 3]
    assert shown(client, brief, "#health")[0].startswith("监测 3 个来源：3 个正常")

    mail = {"name": "日报", "target": "a@example.com", "subject": "1", "schedule": "daily", "time": "08:00"}
    assert "请填写发件邮箱" in client.post("/watch/digests/", data=mail, headers=CHINESE).text
    account = {"sender": "me@example.com", "password": "s3cret", "server": "127.0.0.1:1"}
    assert "s3cret" not in client.post("/watch/digests/", data=mail | account, follow_redirects=True).text
    [digest] = list_digests(client.database)
    assert (digest.format, digest.subject_id, digest.language, digest.even_if_empty) == ("email", 1, "en", True)
