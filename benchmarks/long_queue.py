"""Time and memory of best-first scoring as the queue grows to a million links.

    python benchmarks/long_queue.py [LINKS]

Each made-up list page brings 500 new links. A line is printed after each fifth of the links.
"""

import json
import sys
import time

from measuring import peak_mib

from webclassify.crawling.lead import Lead
from webclassify.find.focus.link_scorer import LinkScorer
from webclassify.find.focus.policy import Policy
from webclassify.find.focus.relevance import Judge, Relevance
from webclassify.find.focus.topic import Topic
from webclassify.labelling import starter_model
from webclassify.page import Link, Page
from webclassify.page.model import Block

LINKS_A_PAGE = 500


def main() -> None:
    pages = int(sys.argv[1] if sys.argv[1:] else 1_000_000) // LINKS_A_PAGE
    model = starter_model()
    scorer = LinkScorer(Judge(model, Topic.given(model, keywords=["足球"])), Policy(thorough=True))
    started, fifth = time.process_time(), max(1, pages // 5)
    for number in range(1, pages + 1):
        site = f"http://site{number % 100}.example.com"
        links = [Link(f"{site}/{number}/{n}.html", f"{'足篮'[n % 2]}球新闻第{n}条", 0) for n in range(LINKS_A_PAGE)]
        page = Page(f"{site}/{number}/", page_type="hub", blocks=[Block("links", "", "", main=True)], links=links)
        scorer.read(Lead(page.url, number, 0.5, 1), page, {}, Relevance(0.5, False))
        scorer.changes()
        if number % fifth == 0:
            cost = round(1e6 * (time.process_time() - started) / (fifth * LINKS_A_PAGE))
            print(json.dumps({"links": number * LINKS_A_PAGE, "microseconds_a_link": cost, "peak_mib": peak_mib()}))
            started = time.process_time()


if __name__ == "__main__":
    main()
