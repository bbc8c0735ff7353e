"""What a process that serves needs around it: an event loop and a log."""

import asyncio
import json
import logging
import sys
from collections.abc import Coroutine
from datetime import UTC, datetime
from typing import Any, TypeVar

T = TypeVar("T")


def run(main: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info and record.exc_info[0]:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def set_up_logging(*, as_json: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonLines() if as_json else logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    )
    # Libraries say no more than warnings: websockets would log the frames, and with them the secrets.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    if as_json:
        logging.captureWarnings(True)
        logging.getLogger("affray_server").setLevel(logging.INFO)
    # It reports every port scan and every dropped phone with a traceback.
    logging.getLogger("websockets.server").addFilter(lambda record: "handler failed" in record.getMessage())
