"""A news site for the topic task. Its articles are the demo's sentences, shuffled within a channel."""

import random
import re
from dataclasses import replace
from datetime import timedelta

from tests.support.site import STORIES, Site, article, document, listing, stories

TOPIC, A_DAY, PAGE_SIZE = "体育", 3, 15
_CHANNELS = list(dict.fromkeys(story.channel for story in STORIES))


class News:
    def __init__(self, seed, first_day):
        self.site, self._random, self._first_day = Site(), random.Random(seed), first_day
        self.born = {}  # the round in which each article on the topic appeared, by its URL
        self._articles = {channel: [] for channel in _CHANNELS}
        self._menu = listing({"/": "首页"} | {f"/c{n}/": channel for n, channel in enumerate(_CHANNELS)})
        self.site["/"] = document("示例新闻网", self._menu)
        for day in range(-5, 0):
            self.live(day)

    def live(self, day):
        for number, channel in enumerate(_CHANNELS):
            for _ in range(A_DAY):
                self._publish(number, channel, day)
            self._list(number, channel)

    def _publish(self, number, channel, day):
        own, published = stories(channel), self._articles[channel]
        sentences = [text for story in own for text in re.findall(r"[^。]+。", "".join(story.paragraphs))]
        story = replace(
            model := self._random.choice(own),
            path=f"/c{number}/{len(published)}.html",
            date=str(self._first_day + timedelta(day)),
            title=f"{model.title}（{len(published)}）",
            paragraphs=self._random.sample(sentences, min(5, len(sentences))),
        )
        published.insert(0, story)
        self.site[story.path] = article(story, self._menu)
        if channel == TOPIC and day > 0:
            self.born[self.site.url(story.path)] = day

    def _list(self, number, channel):
        published = self._articles[channel]
        for page, start in enumerate(range(0, len(published), PAGE_SIZE)):
            rows = listing({story.path: story.title for story in published[start : start + PAGE_SIZE]})
            pager = f'<a href="/c{number}/index_{page + 1}.html">下一页</a>' * (start + PAGE_SIZE < len(published))
            self.site[f"/c{number}/" + f"index_{page}.html" * bool(page)] = document(channel, self._menu + rows + pager)
