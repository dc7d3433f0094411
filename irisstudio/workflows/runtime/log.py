"""The log file, for problems that are worked around and so never reach the user."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_log_path

LARGEST_LOG = 500_000  # bytes; one older file of this size is kept too


def log_file() -> Path:
    return user_log_path("irisstudio", appauthor=False) / "irisstudio.log"


def start_log() -> logging.Handler:
    """Send the package's log to the file, until the handler is removed. The file is made by the first record."""
    with suppress(OSError):  # the program runs without a log rather than not at all
        log_file().parent.mkdir(parents=True, exist_ok=True)
    handler = _LogFile(log_file(), maxBytes=LARGEST_LOG, backupCount=1, encoding="utf-8", errors="replace", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("irisstudio")
    logger.addHandler(handler)
    if logger.level == logging.NOTSET:
        logger.setLevel(logging.INFO)
    return handler


def stop_log(handler: logging.Handler) -> None:
    logging.getLogger("irisstudio").removeHandler(handler)
    handler.close()


def read_log() -> str:
    try:
        return log_file().read_text("utf-8", errors="replace")
    except OSError:
        return ""


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written has nowhere to say so."""
