"""The demo's county, whose three columns are watched."""

from datetime import date

import webclassify
from tests.support.crawling import NO_DELAY
from webclassify.demo.county import pages

COLUMNS = ("/zbgg/", "/zcwj/", "/tzgg/")


def collect_county(database, site, *, is_second_day=True, change=lambda pages: pages, columns=COLUMNS):
    for path, markup in change(pages(date.today(), is_second_day=is_second_day)).items():
        site[path] = markup
    webclassify.crawl("collect", seeds=[site.url(path) for path in columns], db=database.url, settings=NO_DELAY)
