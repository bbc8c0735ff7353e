"""A worker process. It reads one order a line, and writes a line for each fight.

Its input closes when its parent ends, however that happens, and then it ends too, even in mid-fight.
"""

import os
import signal
import sys
from collections.abc import Iterator
from queue import SimpleQueue
from threading import Thread

from msgspec import Struct, json

from affray_protocol.errors import AffrayError
from affray_server import dice
from affray_server.commands.moves import RuleFailure
from affray_server.content.scenarios import read_scenario
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.forecast.fight import BotFight, Outcome, gathered


class Order(Struct, frozen=True):
    scenario: str  # as a file
    seed: int
    numbers: tuple[int, int, int]  # of the fights: a range's start, stop and step


def outcomes(order: Order) -> Iterator[Outcome]:
    """A fight's dice follow from the seed and its number alone, so it is the same whoever plays it."""
    with dice.as_stored():
        scenario = read_scenario(order.scenario)
    state = gathered(scenario)
    for number in range(*order.numbers):
        try:
            yield BotFight(scenario.ruleset, state, SeededRandomSource(f"{order.seed}/{number}")).play_out()
        except AffrayError as error:
            cause = repr(error.__cause__) if isinstance(error, RuleFailure) else error
            place = f"fight {number + 1} of seed {order.seed}"
            raise AffrayError(f"The rules of {scenario.ruleset.id} failed in {place}: {cause}") from error


def _listen(orders: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        orders.put(line)
    os._exit(0)


def _work() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the parent to say
    replies, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print in a rule must not pass for a reply

    def reply(news: Outcome | str) -> None:
        replies.write(json.encode(news) + b"\n")
        replies.flush()

    orders = SimpleQueue[bytes]()
    Thread(target=_listen, args=[orders], daemon=True).start()
    while True:
        try:
            for outcome in outcomes(json.decode(orders.get(), type=Order)):
                reply(outcome)
        except AffrayError as error:
            reply(str(error))


if __name__ == "__main__":
    _work()
