"""Which Scrapy settings are known to hold no secret, and a job's log without those that it may repeat."""

import re
from collections.abc import Mapping

HIDDEN = "***"
# Those that shape a run's results, and that a manifest may publish.
CITED_SETTINGS = (
    *("AUTOTHROTTLE_ENABLED", "AUTOTHROTTLE_START_DELAY", "AUTOTHROTTLE_TARGET_CONCURRENCY", "CLOSESPIDER_ITEMCOUNT"),
    *("CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_TIMEOUT", "CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"),
    *("DEPTH_LIMIT", "DOWNLOAD_DELAY", "DOWNLOAD_MAXSIZE", "DOWNLOAD_TIMEOUT", "REDIRECT_MAX_TIMES", "RETRY_TIMES"),
    *("ROBOTSTXT_OBEY", "SCHEDULER", "URLLENGTH_LIMIT", "USER_AGENT", "WEBCLASSIFY_MAX_WAIT", "WEBCLASSIFY_WEIGHTS"),
)
_OTHER_SETTINGS = re.compile(
    r"(AUTOTHROTTLE|CLOSESPIDER|CONCURRENT|DEPTH)_\w+"
    r"|\w+_(CLASS|DEBUG|DELAY|ENABLED|JITTER|MIDDLEWARES|PIPELINES|TIMEOUT)"
    r"|DOWNLOAD_(VERIFY_CERTIFICATES|WARNSIZE)|EXTENSIONS|LOG_(FILE|FILE_APPEND|FORMAT|LEVEL)|RETRY_HTTP_CODES"
    r"|ROBOTSTXT_USER_AGENT|SCHEDULER_(IDLE_BEFORE_CLOSE|PERSIST|QUEUE_KEY)"
    r"|WEBCLASSIFY_(ALLOWED_NETWORKS|FILES|PROGRESS_INTERVAL|TRUST_SEEDS)"
)
# Where Scrapy's fuller log writes secrets: its list of settings, the cookies it sends and gets, and URLs.
_IN_A_LOG = re.compile(
    r"(?<=Overridden settings:\n)\{.*(?:\n .*)*|(?:(?<=^Cookie: )|(?<=^Set-Cookie: )).+|(?<=://)[^/\s]*(?=@)",
    re.MULTILINE,
)
_SHORTEST_SECRET = 6  # hiding each "1" or "True" would leave no log


def is_harmless_setting(name: str) -> bool:
    return name in CITED_SETTINGS or bool(_OTHER_SETTINGS.fullmatch(name))


def harmless_log(log: str, settings: Mapping[str, str]) -> str:
    secrets = [value for name, value in settings.items() if not is_harmless_setting(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            log = log.replace(secret, HIDDEN)
    return _IN_A_LOG.sub(HIDDEN, log)
