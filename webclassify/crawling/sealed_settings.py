"""Hand a job's secret settings to its process, whose command line other users and scrapyd's log can see."""

import json
from collections.abc import Mapping

from webclassify.store.harmless import is_harmless_setting
from webclassify.store.sealing import SealError, seal, unseal

SEALED_SETTINGS = "WEBCLASSIFY_SEALED_SETTINGS"


def pack_settings(settings: Mapping[str, str]) -> dict[str, str]:
    """The secret ones become one sealed setting: Scrapy would parse some values before they could be unsealed."""
    plain = {name: value for name, value in settings.items() if is_harmless_setting(name)}
    secret = {name: value for name, value in settings.items() if name not in plain}
    return plain | ({SEALED_SETTINGS: seal(json.dumps(secret))} if secret else {})


def unpack_settings(sealed: str | None) -> dict[str, str]:
    try:
        return dict(json.loads(unseal(sealed))) if sealed else {}
    except SealError as error:
        raise SealError(f"The job has secret settings. {error}") from None
