"""Ctrl-C and requests to end: the job unwinds, so that its scratch files go, and the status tells why."""

from __future__ import annotations

import signal

_received: list[int] = []
_SIGNALLED = 128  # By the shells' custom, the exit status is this plus the signal's number.


def catch_signals() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # nohup ignores it.
            signal.signal(number, _stop)


def stop_if_asked() -> None:
    """Blender's operators swallow an interruption, or report it as an error of their own. Raise it again."""
    if _received:
        raise KeyboardInterrupt


def interrupted_status() -> int:
    return _SIGNALLED + (_received[0] if _received else signal.SIGINT)


def _stop(number: int, _frame: object) -> None:
    _received.append(number)
    if len(_received) == 1:  # A second interruption would cut the clean-up short.
        raise KeyboardInterrupt
