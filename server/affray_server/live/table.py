"""A table in play. It takes one move at a time: decides it, stores it, and only then shows it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

from prometheus_client import Counter, Summary

from affray_protocol.errors import Refused
from affray_protocol.messages import Ack
from affray_protocol.text import printable
from affray_server.commands import moves
from affray_server.engine.audiences import ANY_GM
from affray_server.engine.autopilot import due_for_autopilot
from affray_server.engine.crowds import is_crowded
from affray_server.engine.events import Entry
from affray_server.engine.facts import State
from affray_server.engine.field import layout_of
from affray_server.engine.game import Game
from affray_server.engine.kinds import AUTOPILOT, CLOSED, READ_ONLY, SEAT, TITLE, TROUBLE
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Reader
from affray_server.engine.seeds import SecretSeed, SeedsNeeded
from affray_server.engine.transaction import PastNeeded
from affray_server.engine.undo import REWOUND
from affray_server.history.codec import encode_commit
from affray_server.history.event_log import EventLog
from affray_server.history.queries import HistoryQueries
from affray_server.live.broadcast import DELETED, Broadcaster, PendingAck, Rendered
from affray_server.live.effort import Effort
from affray_server.live.forecasts import ForecastSlots, TableForecast
from affray_server.live.notices import Notices
from affray_server.live.picture_service import PictureService, may_name_pictures
from affray_server.live.pings import Pings
from affray_server.live.presence import Presence
from affray_server.live.quotas import StorageQuotas
from affray_server.live.subscriber import ConnectionRejected, Subscriber
from affray_server.live.tasks import BackgroundTasks
from affray_server.live.timer import TurnTimer
from affray_server.live.uploads import Uploads
from affray_server.store import Link, StoreUnavailable
from affray_server.store.records import now
from affray_server.threads import TEXT_WORKER, in_worker_thread

FIRST_RETRY_PAUSE, LONGEST_RETRY_PAUSE = 0.1, 1.0  # seconds, while the database is away
BOT_PAUSE = 0.25  # seconds before each of the bot's moves, so that people can follow
DRAFT_GRACE = 0.3  # seconds; nodes' timers differ by less
UNPLAYABLE = "This table is damaged, so it can be read and exported, but not played on."

COMMIT_SECONDS = Summary("affray_commit_seconds", "Waits for the store.")
CONFLICTS = Counter("affray_conflicts", "Commits whose place in the log or whose command was already taken.")
T = TypeVar("T")


class LiveTable:
    def __init__(
        self,
        event_log: EventLog,
        links: list[Link],
        listed_title: str,
        random_source: RandomSource,
        slots: ForecastSlots,
        quotas: StorageQuotas,
        pictures: PictureService,
    ) -> None:
        self.id, self.store, self.ruleset = event_log.table, event_log.store, event_log.ruleset
        self.event_log, self.random_source = event_log, random_source
        self.broadcaster = Broadcaster(self.ruleset, event_log)
        self.timer = TurnTimer(event_log, self._on_expiry)
        self.presence = Presence(event_log, self.broadcaster, self.timer, links)
        self.notices, self.tasks = Notices(event_log, self.broadcaster), BackgroundTasks(self.id)
        self.history = HistoryQueries(self.ruleset, event_log)
        self.pings = Pings(self.id, self.broadcaster, self.store)
        self.forecast = TableForecast(self.broadcaster, slots)
        self.pictures, self.uploads, self.upload_lock = pictures, Uploads(), asyncio.Lock()
        self._listed_title, self._quotas = listed_title, quotas
        self._move_lock, self._worker_lock = asyncio.Lock(), asyncio.Lock()
        self._bot_running = self._awaiting_database = False
        self.failed_link_changes = 0  # since the links were last known to be as stored
        event_log.on_damage = self._on_damage
        self._on_damage()

    @property
    def truth(self) -> Reader:
        return Reader(self.ruleset, self.event_log.latest.state)

    @property
    def closed(self) -> bool:
        return self.presence.closed_by is not None

    async def enter(self, subscriber: Subscriber) -> None:
        await self.presence.enter(subscriber)
        self._wake_bot()

    def close(self, reason: str, *, retry: bool = False) -> None:
        # Nothing that it holds may lead back to it, or it would stay in memory until a full collection.
        self.event_log.on_damage = lambda: None
        self.timer.close()
        self.forecast.stop()
        self.uploads.close()
        self.history.close()
        self.presence.disconnect_all(ConnectionRejected(reason, retry=retry))
        self.tasks.cancel()

    # One move, from top to bottom

    async def play(self, command: str, move: moves.Move, ack: PendingAck | None = None) -> None:
        """Applies a move once, however often its `command` id comes. With no `ack`, it is the table's own.

        While the database is away this waits, and everybody is told why.
        """
        async with self._move_lock:
            pause = FIRST_RETRY_PAUSE
            while True:
                try:
                    if await self._try_move(command, move, ack):
                        break
                except moves.RuleFailure as failure:
                    self.notices.show_rule_failure(failure)
                    raise
                except StoreUnavailable as error:
                    self._begin_outage(error)
                    if ack and not ack.subscriber.open:  # its client will send it again
                        raise
                    await asyncio.sleep(pause)
                    pause = min(pause * 2, LONGEST_RETRY_PAUSE)
            await self.update_listed_title()

    async def _try_move(self, command: str, move: moves.Move, ack: PendingAck | None) -> bool:
        """Decides, stores and shows. False means that the log had moved on, so it must be decided again."""
        self.check_writable()
        before = self.event_log.latest
        try:
            game, entry, body = await self._decide(move, ack)
            if may_name_pictures(before.state, game.state) and all(e.name != REWOUND for e in entry.events):
                await self.pictures.share_named(self.id, before.state, game.state)
        except Refused:
            # Perhaps only because it has been applied already, or because this node is behind.
            applied = await self._was_applied(command, ack)
            if not applied and self.event_log.latest is before:
                raise
            return applied

        async with self.broadcaster.rendering_ahead(game.state) as ahead:
            if await self.event_log.append(command, entry, game.state, body):
                COMMIT_SECONDS.observe((now() - self.event_log.latest.at) / 1000)
                if ack:
                    self._quotas.charge(self.id, game.by, len(body))
                self._show_latest(ack, ahead)
                return True

        CONFLICTS.inc()
        applied = await self._was_applied(command, ack)
        if not applied and self.event_log.latest is before and self.event_log.writable:
            self.close(DELETED)  # nobody else has written, so the table itself is gone
        return applied

    def check_writable(self) -> None:
        if self.presence.closed_by:
            raise self.presence.closed_by
        if not self.event_log.writable:
            raise Refused(UNPLAYABLE)

    async def _decide(self, move: moves.Move, ack: PendingAck | None) -> tuple[Game, Entry, bytes]:
        """The last is the commit's body."""
        latest = self.event_log.latest
        # The engine does no I/O. It raises for what it needs from the log, and is run again with that.
        past: dict[int, State] = {}
        secret_seeds: list[SecretSeed] | None = None
        while True:
            feed = self.broadcaster.feed_with(ack.subscriber) if ack else None
            by = feed.projection.viewer if feed else ANY_GM
            game = Game(self.ruleset, latest.state, latest.n, by, self.random_source, past)
            game.secret_seeds, game.online = secret_seeds, self._online
            if feed:
                self._quotas.check(self.id, by)
                if feed.n == latest.n:
                    game.reuse(self.broadcaster.memo())
            try:
                decide = partial(self._decided, game, move)
                return await self.run_rules(decide, ack.effort if ack else Effort.USUAL)
            except SeedsNeeded as needed:  # first, since it is a kind of PastNeeded
                secret_seeds = await self.history.secret_seeds(needed.n)
            except PastNeeded as needed:
                past |= await self.event_log.states_up_to(needed.n)

    def _decided(self, game: Game, move: moves.Move) -> tuple[Game, Entry, bytes]:
        before = game.state
        entry = moves.decide(game, move)
        return game, entry, encode_commit(self.ruleset, entry, before)

    async def run_rules(self, work: Callable[[], T], effort: Effort = Effort.USUAL) -> T:
        """In a thread, if it may take long. Among walls, a search or a cut takes a tenth of a second."""
        if effort is Effort.READING:
            return await in_worker_thread(work, TEXT_WORKER)
        layout = layout_of(self.truth)
        if effort is Effort.USUAL and not (
            layout.walls or layout.doors or is_crowded(self.broadcaster.shown)
        ):
            return work()
        async with self._worker_lock:
            return await in_worker_thread(work)

    def _online(self) -> frozenset[str]:
        return self.broadcaster.seats | self.broadcaster.seats_elsewhere

    async def _was_applied(self, command: str, ack: PendingAck | None) -> bool:
        """Catches up with the log, and acknowledges the command if it is there."""
        applied = await self.store.find_command(self.id, command) is not None
        await self._show_new_commits()
        if applied and ack:
            ack.subscriber.send(Ack(ack.id))
        return applied

    def _show_latest(self, ack: PendingAck | None = None, ahead: Rendered | None = None) -> None:
        """Renders the latest commit and sends its patches, with the clock and notices that go with it."""
        shown, latest = self.broadcaster.shown, self.event_log.latest
        if shown[SEAT.name] is not latest.state[SEAT.name] or CLOSED.name in latest.state:
            self.presence.disconnect_revoked()
        self._update_clock()
        if TROUBLE.name in shown:
            self.notices.clear_trouble()
        self.broadcaster.show(latest, ack, ahead)
        if AUTOPILOT.name in latest.state:
            self._wake_bot()

    async def update_listed_title(self) -> None:
        """The store's list of tables has a copy of the title. The next move or load mends a failure."""
        if (title := self.truth.get(TITLE) or "") != self._listed_title:
            with suppress(StoreUnavailable):
                await self.store.rename_table(self.id, printable(title))
                self._listed_title = title

    # Moves that the table makes by itself

    def _update_clock(self) -> None:
        if self.timer.in_use:
            self.broadcaster.set_transient(*self.timer.update(gm_present=self.broadcaster.gm_present))

    def _on_expiry(self, prompt: str) -> None:
        self.tasks.spawn(self._time_out(prompt))

    async def _time_out(self, prompt: str) -> None:
        if self.store.shared and not self.timer.draft_for(prompt):
            await asyncio.sleep(DRAFT_GRACE)  # another node may hold a draft, and then goes first
        if self.timer.has_run_out(prompt):
            move = moves.time_out(prompt, self.timer.draft_for(prompt))
            # A prompt that stays open keeps its id through an undo, and may then run out again.
            await self.play(f"timer/{prompt}/{self.event_log.latest.n}", move)

    def _wake_bot(self) -> None:
        if not self._bot_running and self._bot_is_due():
            self._bot_running = True
            self.tasks.spawn(self._run_bot())

    def _bot_is_due(self) -> bool:
        return self.event_log.writable and not self.broadcaster.empty and bool(due_for_autopilot(self.truth))

    async def _run_bot(self) -> None:
        try:
            while self._bot_is_due():
                await asyncio.sleep(BOT_PAUSE)
                await self.play(f"bot/{self.event_log.latest.n}", moves.play_bot)
        finally:
            self._bot_running = False

    # What other nodes have written

    async def is_behind(self) -> bool:
        """Two reads by key, which hold up nobody's command."""
        if await self.store.links(self.id) != self.presence.links:
            return True
        if not self.event_log.writable:  # the commits past the damage will never be read
            return False
        return bool(await self.store.commits(self.id, after=self.event_log.latest.n, limit=1))

    async def catch_up(self) -> None:
        async with self._move_lock:
            await self.reload_links()
            await self._show_new_commits()

    async def reload_links(self) -> None:
        async with self.presence.links_lock:
            self.presence.links = await self.store.links(self.id)
        if self.presence.links:
            self.presence.disconnect_revoked()
        else:
            self.close(DELETED)

    async def _show_new_commits(self) -> None:
        async for commit, decoder in self.event_log.unread():
            async with self.broadcaster.rendering_ahead(commit.state) as ahead:
                self.event_log.move_on(commit, decoder)
                self._show_latest(ahead=ahead)
        if self.notices.in_outage:
            self.notices.clear_trouble()
            self.broadcaster.refresh()

    # Changing links

    @asynccontextmanager
    async def changing_links(self) -> AsyncIterator[None]:
        """Reads the links afterwards, even after a failure: the write may have been stored all the same."""
        try:
            yield
            await self.reload_links()
        except (StoreUnavailable, asyncio.CancelledError):  # a newcomer's wait is cut short by a timeout
            self.failed_link_changes += 1
            if self.failed_link_changes == 1:
                self.tasks.spawn(self._retry_reading_links())
            raise

    async def _retry_reading_links(self) -> None:
        while (failures := self.failed_link_changes) and not self.closed:
            try:
                await self.reload_links()
                self.failed_link_changes -= failures  # a later one needs a later read
            except StoreUnavailable:
                await asyncio.sleep(LONGEST_RETRY_PAUSE)

    # Damage and outages

    def _on_damage(self) -> None:
        if self.event_log.damage and not self.event_log.writable:
            self.broadcaster.set_transient(READ_ONLY.set(True))
            self._update_clock()
        self.notices.show_damage()

    def _begin_outage(self, error: StoreUnavailable) -> None:
        self.notices.show_outage(error)
        if not self._awaiting_database:  # the move that failed may be given up before the database is back
            self._awaiting_database = True
            self.tasks.spawn(self._await_database())

    async def _await_database(self) -> None:
        while self._awaiting_database and not self.closed:
            try:
                await self.catch_up()
                self._awaiting_database = False
            except StoreUnavailable:
                await asyncio.sleep(LONGEST_RETRY_PAUSE)
