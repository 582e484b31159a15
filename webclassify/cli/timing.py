"""Options that say when, and moments as people read them."""

from datetime import datetime, tzinfo
from typing import Annotated

import typer

Every = Annotated[str | None, typer.Option(help="An interval: 30m, 2h, 1d, 1w.")]
Cron = Annotated[str | None, typer.Option(help="A cron expression, such as '0 8 * * 1-5'. Sunday is 0 or 7.")]
Start = Annotated[str | None, typer.Option(help="The first time: 08:00, or '2030-03-05 08:00'.")]
Timezone = Annotated[str | None, typer.Option(help="Such as Asia/Shanghai. Default: this machine's.")]


def shown(moment: datetime | None, zone: tzinfo | None = None) -> str | None:
    return moment.astimezone(zone).isoformat(" ", "seconds") if moment else None
