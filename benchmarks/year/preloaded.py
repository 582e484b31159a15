"""What every crawl would load first."""

import importlib
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
for name in ("cli", "commands.crawl", "spiders.collect", "spiders.topic", "spiders.site", "crawling.handler"):
    importlib.import_module(f"webclassify.{name}")
for name in ("benchmarks.year.clock", "webclassify.actions.running.delivery.sending", "alembic.command"):
    importlib.import_module(name)
importlib.import_module("webclassify.labelling").starter_model().label([{"body": "预热分词器和模型。"}])
