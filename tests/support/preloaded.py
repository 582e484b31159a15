"""What every crawl and server would load first, for the process that ``forking`` forks from."""

import importlib
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for name in ("cli", "commands.crawl", "spiders.collect", "spiders.topic", "spiders.site", "crawling.handler"):
    importlib.import_module(f"webclassify.{name}")
for name in ("webclassify.actions.running.delivery.sending", "alembic.command", "scrapy.cmdline", "time_machine"):
    importlib.import_module(name)
for name in ("web.server", "find.topics", "actions.running.scheduling"):
    importlib.import_module(f"webclassify.{name}")
importlib.import_module("webclassify.labelling").starter_model().label([{"body": "预热分词器和模型。"}])
assert "twisted.internet.reactor" not in sys.modules  # it could not be shared
