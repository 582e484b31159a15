"""Scrapy settings. Any of them can be changed with ``-s NAME=VALUE``."""

import os

from scrapy.settings import default_settings

from webclassify import __version__

BOT_NAME = "webclassify"
SPIDER_MODULES = ["webclassify.spiders"]
COMMANDS_MODULE = "webclassify.commands"
SCHEDULER = "webclassify.crawling.scheduler.FrontierScheduler"
ITEM_PIPELINES = {  # early, so that a project's own pipelines get the stored rows
    "webclassify.pipelines.dedup.DedupPipeline": 10,
    "webclassify.pipelines.labelling.SegmentPipeline": 20,
    "webclassify.pipelines.labelling.VectorisePipeline": 30,
    "webclassify.pipelines.labelling.LabelPipeline": 40,
    "webclassify.pipelines.judge.JudgePipeline": 50,
    "webclassify.pipelines.media.MediaPipeline": 55,
    "webclassify.pipelines.store.StorePipeline": 60,
}
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "webclassify.crawling.middlewares.access.AdmissionMiddleware": 75,
    "webclassify.crawling.middlewares.robots.RobotsMiddleware": 100,
    "webclassify.crawling.middlewares.access.PublicHeadersMiddleware": 400,
    "webclassify.crawling._scrapy.CookiesMiddleware": 700,
    "webclassify.crawling.middlewares.turns.TurnMiddleware": 875,
    "webclassify.crawling.middlewares.access.CredentialsMiddleware": 880,
}
EXTENSIONS = {
    "webclassify.crawling.reporting.Reporting": 100,
    "webclassify.crawling.other_scheduler.OtherScheduler": 200,
}

# Polite
USER_AGENT = f"webclassify/{__version__} (a Scrapy crawler that obeys robots.txt)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "webclassify"
ROBOTSTXT_PARSER = "webclassify.crawling.middlewares.robots.WholeTokenParser"
DOWNLOAD_DELAY = 0.5
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS = 48
CONCURRENT_REQUESTS_PER_DOMAIN = 4
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0.5
WEBCLASSIFY_MAX_WAIT = 300
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.5",
}

# Safe
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "webclassify.crawling.handler.GuardedDownloadHandler"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
# From the environment, so that they also hold for previews.
WEBCLASSIFY_ALLOWED_NETWORKS = os.environ.get("WEBCLASSIFY_ALLOWED_NETWORKS", "").split(",")
WEBCLASSIFY_TRUST_SEEDS = os.environ.get("WEBCLASSIFY_TRUST_SEEDS", "1").lower() in ("1", "true")
WEBCLASSIFY_OLD_TLS_HOSTS = os.environ.get("WEBCLASSIFY_OLD_TLS_HOSTS", "").split(",")
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 20 * 2**20
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 30
REDIRECT_MAX_TIMES = 10
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Lean
CONCURRENT_ITEMS = 1  # a reply yields one item
METAREFRESH_ENABLED = False  # it would decode each page a second time; the spiders follow refreshes
# This one is only raised by Twisted's handler, whose import takes half a second.
RETRY_EXCEPTIONS = [name for name in default_settings.RETRY_EXCEPTIONS if not str(name).endswith(".TunnelError")]
WARN_ON_GENERATOR_RETURN_VALUE = False

# Output
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s: %(message)s"
LOGSTATS_INTERVAL = 0
STATS_DUMP = False
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"
WEBCLASSIFY_PROGRESS_INTERVAL = 5
WEBCLASSIFY_WEIGHTS: str | None = None
