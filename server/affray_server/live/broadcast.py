"""What one table shows, and to whom. Nothing comes here until it is stored."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from affray_protocol.messages import Ack
from affray_protocol.views import Line, View
from affray_server.engine.audiences import ONLOOKER, Viewer, plain_viewer
from affray_server.engine.crowds import is_crowded
from affray_server.engine.facts import Change, State, apply
from affray_server.engine.kinds import COMBATANT, CONTROL, ONLINE, PING, SEAT
from affray_server.engine.memo import EVERY, Memo
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.undo import Spans, retracted_in
from affray_server.history.event_log import NOTHING, RECENT_LINES, EventLog, StateAt
from affray_server.live.effort import Effort
from affray_server.live.subscriber import ConnectionRejected, Subscriber
from affray_server.store.records import now
from affray_server.threads import in_worker_thread
from affray_server.views.patches import FrameEncoder, FrameFormat, PatchBatch
from affray_server.views.projection import Projection, ViewCache


class PendingAck(NamedTuple):
    """Who is owed an acknowledgement, and for what."""

    subscriber: Subscriber
    id: str
    effort: Effort = Effort.USUAL


class Rendered(NamedTuple):
    """Pieces that a worker thread has rendered and encoded, so that the loop has only to look them up."""

    cache: ViewCache
    encoder: FrameEncoder


class Feed:
    def __init__(self, cache: ViewCache, n: int, viewer: Viewer) -> None:
        self.n = n  # the latest commit that it has shown
        self.projection = Projection(cache, viewer)
        self.subscribers: set[Subscriber] = set()
        self.browsing = asyncio.Lock()  # one look into the past at a time, however many sockets ask
        self.entering = False  # somebody is, so it must outlast its other subscribers
        self.seq = 0
        self._recent: deque[Line] = deque(maxlen=RECENT_LINES + 1)  # one to spare shows that there are more
        self._more, self._lines_sent = False, 0
        self.retracted: Spans | None = None  # what the recent lines lack, once they have been read

    async def read_recent(self, event_log: EventLog) -> None:
        """At first, and again after an undo has retracted some. It follows the table meanwhile."""
        while self.retracted != (spans := retracted_in(self.projection.state)):
            sent = self._lines_sent
            lines, self._more = await event_log.lines(self.projection.viewer, self.n, 0, RECENT_LINES, spans)
            newer = list(self._recent)[sent - self._lines_sent :] if self._lines_sent > sent else []
            self._recent, self.retracted = deque([*lines, *newer], maxlen=RECENT_LINES + 1), spans

    def snapshot(self, fresher: View, encoder: FrameEncoder, frame_format: FrameFormat) -> bytes:
        view, lines = self.projection.view, tuple(self._recent)
        view.update((key, piece) for key, piece in fresher.items() if key in view)
        more = self._more or len(lines) > RECENT_LINES
        return encoder.snapshot(self.seq, view, lines[-RECENT_LINES:], more, frame_format)

    def follow(self, batch: PatchBatch, viewer: Viewer | None = None, ack: PendingAck | None = None) -> bool:
        """Sends the patch, if there is anything in it, and says whether there was."""
        self.n, diff = batch.n, self.projection.advance(batch.cache, viewer)
        lines = batch.lines_for(self.projection.viewer)
        if not (lines or diff.fresh or diff.dropped):
            return False
        self.seq += 1
        self._recent += lines
        self._lines_sent += len(lines)
        frames: dict[FrameFormat, bytes] = {}
        for subscriber in self.subscribers:
            frame_format = subscriber.frame_format
            if ack and subscriber is ack.subscriber:
                subscriber.write(batch.encoder.patch(self.seq, diff, lines, frame_format, ack.id))
                continue
            if frame_format not in frames:
                frames[frame_format] = batch.encoder.patch(self.seq, diff, lines, frame_format)
            subscriber.write(frames[frame_format])
        return True


MANY_SPECTATORS = 8  # with this many, it pays to send them patches in batches
BATCH_MS = 100


class SpectatorFeed(Feed):
    def __init__(self, cache: ViewCache, n: int) -> None:
        super().__init__(cache, n, ONLOOKER)
        self.delay = 0  # milliseconds
        self._waiting: deque[StateAt] = deque()
        self._sent_at = 0
        self._timer: asyncio.TimerHandle | None = None

    def offer(self, commit: StateAt, batch: PatchBatch | None = None) -> None:
        """`batch` is that of the seats, which it shares if it is to show the same state."""
        self._waiting.append(commit)
        self.release(batch)

    def release(self, batch: PatchBatch | None = None) -> None:
        self.stop()
        time, due = now(), []
        not_before = self._sent_at + BATCH_MS if len(self.subscribers) >= MANY_SPECTATORS else 0
        while (
            self._waiting
            and time >= not_before
            and (not self.delay or self._waiting[0].at + self.delay <= time)
        ):
            due.append(self._waiting.popleft())
        if due:
            last = due[-1]
            shared = batch.cache if batch and batch.cache.state is last.state else None
            if not (batch and shared and len(due) == 1):
                lines = [line for commit in due for line in commit.entry.log_lines]
                batch = PatchBatch(shared or self.projection.cache.after(last.state), last.n, lines)
            if self.follow(batch):
                self._sent_at = time
        if self._waiting:
            wait = max(self._waiting[0].at + self.delay if self.delay else 0, not_before) - time
            self._timer = asyncio.get_running_loop().call_later(wait / 1000, self.release)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


DELETED = "The host has deleted this table."
_GROUPS_FROM = ((COMBATANT.name, EVERY), (CONTROL.name, EVERY))


class Broadcaster:
    def __init__(self, ruleset: Ruleset[Any], event_log: EventLog) -> None:
        self.ruleset, self._event_log = ruleset, event_log
        self._transient: State = {}  # laid over the stored facts: who is online, the clock, any trouble
        self._cache = ViewCache(ruleset, event_log.latest.state)
        self._feeds: dict[str, Feed] = {}  # by seat; "" is for players who have none yet
        self._spectators: SpectatorFeed | None = None
        self.seats_elsewhere, self.gm_elsewhere = frozenset[str](), False  # on other nodes
        # Held from rendering ahead until that is used, or a newcomer and a commit would outdate each other's.
        self._rendering = asyncio.Lock()

    @property
    def shown(self) -> State:
        return self._cache.state

    def memo(self) -> Memo:
        """What went into the views, so that an answer is checked without building its offer again."""
        return self._cache.parts.copy()

    def sight(self, viewer: Viewer) -> Sight:
        return Sight(self.ruleset, self.shown, viewer, self.memo())

    @property
    def empty(self) -> bool:
        return not self._feeds and not self._spectators

    @property
    def seats(self) -> frozenset[str]:
        feeds = self._feeds.copy()  # a command in a worker thread may ask, as somebody joins
        return frozenset(seat for seat, feed in feeds.items() if seat and feed.subscribers)

    @property
    def gm_present(self) -> bool:
        return self.gm_elsewhere or self.gm_here

    @property
    def gm_here(self) -> bool:
        return any(feed.subscribers and feed.projection.viewer.role == "gm" for feed in self._feeds.values())

    @property
    def delay(self) -> int:
        return Reader(self.ruleset, self.shown).options.stream_delay * 1000

    def subscribers(self) -> Iterator[Subscriber]:
        for feed in [*self._feeds.values(), self._spectators]:
            yield from list(feed.subscribers) if feed else ()

    def feed_of(self, subscriber: Subscriber) -> Feed | None:
        return self._spectators if subscriber.role == "spectator" else self._feeds.get(subscriber.seat)

    def feed_with(self, subscriber: Subscriber) -> Feed:
        """`feed_of`, for a subscriber that must still be in it."""
        feed = self.feed_of(subscriber)
        if feed is None or subscriber not in feed.subscribers:
            raise ConnectionRejected("This connection has lost its seat.")
        return feed

    def set_transient(self, *changes: Change) -> bool:
        """Changes the transient facts, and says whether that made a difference. The next `show` shows it."""
        before, self._transient = self._transient, apply(self._transient, changes)
        return before != self._transient

    def refresh(self) -> None:
        self.show(self._event_log.latest._replace(entry=NOTHING, at=now()))

    @asynccontextmanager
    async def rendering_ahead(self, state: State) -> AsyncIterator[Rendered | None]:
        """At a crowded table, yields what `show` will need for that state. Call `show` inside the block."""
        if is_crowded(self.shown) or is_crowded(state):
            async with self._rendering:
                yield await self._render_ahead(state)
        else:
            yield None

    async def _render_ahead(self, state: State) -> Rendered:
        """The thread works on copies, and nothing is sent."""
        cache, encoder = self._cache.after({**state, **self._transient}), FrameEncoder()
        feeds = [(feed, self._viewer(seat, state)) for seat, feed in self._feeds.items()]
        if self._spectators and not self._spectators.delay:
            feeds.append((self._spectators, ONLOOKER))
        followers = [
            (feed.projection.copy(), viewer, {each.frame_format for each in feed.subscribers})
            for feed, viewer in feeds
        ]

        def render() -> Rendered:
            for projection, viewer, frame_formats in followers:
                diff = projection.advance(cache, viewer)
                for frame_format in frame_formats:
                    encoder.patch(0, diff, (), frame_format)
            return Rendered(cache, encoder)

        return await in_worker_thread(render)

    def show(self, commit: StateAt, ack: PendingAck | None = None, ahead: Rendered | None = None) -> None:
        self._cache = cache = self._cache.after({**commit.state, **self._transient})
        if ahead:
            cache.absorb(ahead.cache)
        batch = PatchBatch(cache, commit.n, commit.entry.log_lines, ahead.encoder if ahead else None)
        regrouped = not cache.changed.isdisjoint(_GROUPS_FROM)
        for seat, feed in self._feeds.items():
            sent = feed.follow(batch, self._viewer(seat, cache.state) if regrouped else None, ack)
            if sent and ack and ack.subscriber in feed.subscribers:
                ack = None
        if ack:  # no patch has carried the acknowledgement
            ack.subscriber.send(Ack(ack.id))
        if spectators := self._spectators:
            spectators.delay = self.delay
            state = self.shown
            if spectators.delay:  # of the transient facts, only pings make sense late
                state = {**commit.state, PING.name: state[PING.name]} if PING.name in state else commit.state
            spectators.offer(commit._replace(state=state), batch)

    async def prepare(self, subscriber: Subscriber) -> tuple[Feed, FrameEncoder]:
        """Makes sure of the subscriber's feed, and of its recent lines. The encoder is for its snapshot."""
        encoder = FrameEncoder()
        if is_crowded(self.shown):
            async with self._rendering:
                await self._render_for(subscriber, encoder)
        feed = self.feed_of(subscriber)
        if not feed and subscriber.role == "spectator":
            feed = self._spectators = await self._open_spectator_feed()
        elif not feed:
            viewer = self._viewer(subscriber.seat, self.shown)
            feed = self._feeds[subscriber.seat] = Feed(self._cache, self._event_log.latest.n, viewer)
        feed.entering = True
        try:
            await feed.read_recent(self._event_log)
        except BaseException:
            feed.entering = False
            self.close_if_unused(subscriber)
            raise
        feed.entering = False
        return feed, encoder

    async def _render_for(self, newcomer: Subscriber, encoder: FrameEncoder) -> None:
        viewer = ONLOOKER if newcomer.role == "spectator" else self._viewer(newcomer.seat, self.shown)
        cache, frame_format = self._cache.copy(), newcomer.frame_format
        await in_worker_thread(
            lambda: encoder.snapshot(0, Projection(cache, viewer).view, (), False, frame_format)
        )
        self._cache.absorb(cache)

    def enter(self, subscriber: Subscriber, feed: Feed, fresher: View, encoder: FrameEncoder) -> None:
        """Subscribes and sends the snapshot in one go, so that no patch falls between the two."""
        feed.subscribers.add(subscriber)
        subscriber.retracted = feed.retracted or ()
        subscriber.write(feed.snapshot(fresher, encoder, subscriber.frame_format))

    def leave(self, subscriber: Subscriber) -> None:
        feed = self.feed_of(subscriber)
        if feed and subscriber in feed.subscribers:
            feed.subscribers.remove(subscriber)
            self.close_if_unused(subscriber)

    def presence(self, seat: str) -> Change:
        online = seat in self._feeds or seat in self.seats_elsewhere
        return ONLINE.put(seat, True) if online else ONLINE.drop(seat)

    def close_if_unused(self, subscriber: Subscriber) -> None:
        if not (feed := self.feed_of(subscriber)) or feed.subscribers or feed.entering:
            return
        if subscriber.role != "spectator":
            del self._feeds[subscriber.seat]
        elif self._spectators:
            self._spectators.stop()
            self._spectators = None

    def _viewer(self, seat: str, state: State) -> Viewer:
        table = Reader(self.ruleset, state)
        return table.viewer_at(seat) if table.get(SEAT, seat) else plain_viewer("player")

    async def _open_spectator_feed(self) -> SpectatorFeed:
        """With a stream delay it starts in the past, so that connecting afresh shows nothing early."""
        event_log = self._event_log
        if not self.delay:
            return SpectatorFeed(self._cache, event_log.latest.n)
        start = await event_log.last_commit_by(now() - self.delay)
        commits = [StateAt(start, 0, (await event_log.states_up_to(start))[start])]
        while commits[-1].n < event_log.latest.n:
            async for page in event_log.read(commits[-1].n, event_log.latest.n):
                commits += page
        spectators = SpectatorFeed(ViewCache(self.ruleset, commits[0].state), start)
        spectators.delay = self.delay
        for commit in commits[1:]:
            spectators.offer(commit)
        return spectators
