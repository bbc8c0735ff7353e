"""The checks that every ruleset must pass, the built-in ones and anybody else's.

    @pytest.mark.parametrize("check", CHECKS)
    def test_it_conforms(check):
        check(RULESET, seed=1)

Each plays the ruleset's own scenarios with its own bot, and raises `Nonconforming` with the seed.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any, Protocol

from msgspec.structs import replace

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.requests import Preview
from affray_protocol.spelling import spell_answer
from affray_server.commands import moves, previews
from affray_server.content.scenarios import RosterEntry, Scenario, built_in
from affray_server.engine.audiences import ONLOOKER, Viewer
from affray_server.engine.events import lines_for
from affray_server.engine.facts import State, differences, game_facts
from affray_server.engine.kinds import GLIMPSE, SEAT
from affray_server.engine.prompts import PROMPT, OpenPrompt, bots_suggestion, vetted
from affray_server.engine.random_source import SeededRandomSource
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.undo import UNDO_POINT, with_changes_of_mind
from affray_server.history.codec import LogDecoder, Unreadable
from affray_server.history.shapes import missing_upgrades as missing_upgrades
from affray_server.history.shapes import stored_shapes as stored_shapes
from affray_server.kit.powers import PowerGame
from affray_server.offline.power_play import (
    interrupt,
    outcome,
    power_under_way,
    use_a_power,
    with_other_secrets,
)
from affray_server.offline.probing import replies
from affray_server.offline.random_play import random_answer, random_command
from affray_server.offline.recording import SPECTATOR, RecordingTable
from affray_server.offline.sample_powers import with_sample_powers
from affray_server.offline.table import GAME_MASTER, MAX_ANSWERS, OfflineTable

HIDDEN_NAME = "Lurker"
RANDOM_STEPS = 120
TWIN_TURNS = 30


class Check(Protocol):
    def __call__(self, ruleset: Ruleset[Any], seed: int) -> None: ...


class Nonconforming(AffrayError):
    """A ruleset failed a check."""


def _on_each_scenario(check: Callable[[Scenario, int], None]) -> Check:
    def on_each(ruleset: Ruleset[Any], seed: int) -> None:
        for name, scenario in _scenarios(ruleset):
            try:
                check(scenario, seed)
            except Exception as error:
                raise Nonconforming(f"{ruleset.id}, scenario {name}, seed {seed}: {error}") from error

    on_each.__name__, on_each.__doc__ = check.__name__, check.__doc__
    return on_each


@_on_each_scenario
def check_fights_end(scenario: Scenario, seed: int) -> None:
    """Bots finish every fight. Defaults and suggestions are legal, can be previewed, and can be typed."""
    table = _started(scenario, seed, watch=False)
    for id, asked in _turns(table):
        sight, question = table.truth.sight(table.answerer(asked)), asked.question
        offer = question.offer(sight)
        for answer in (offer.default, bots_suggestion(sight, question, table.random_source).answer):
            previews.preview(sight, Preview(answer, id))
            typed = spell_answer(offer.actions, vetted(sight, question, answer))
            vetted(sight, question, table.read(asked, typed))
        table.let_bot_answer(id, asked)


@_on_each_scenario
def check_views(scenario: Scenario, seed: int) -> None:
    """After each command, every viewer's patched view equals a fresh one."""
    table = _started(scenario, seed)
    for id, asked in _turns(table):
        table.let_bot_answer(id, asked)
        _expect_fresh_views(table)


@_on_each_scenario
def check_fold(scenario: Scenario, seed: int) -> None:
    """The stored log folds to the live state."""
    table = _started(scenario, seed, watch=False)
    table.play_out()
    _expect_fold(table)


@_on_each_scenario
def check_restart(scenario: Scenario, seed: int) -> None:
    """A twin that is reloaded from a snapshot after every answer plays the very same fight."""
    table, twin = (_started(scenario, seed, watch=False) for _ in range(2))
    for id, asked in _turns(table):
        twin.reload()
        twin.let_bot_answer(*twin.due()[0])
        table.let_bot_answer(id, asked)
        _expect_same(table.state, twin.state, "the reloaded twin")


@_on_each_scenario
def check_hidden_fighters(scenario: Scenario, seed: int) -> None:
    """With a hidden fighter who lies low, and without, all but the GM are sent the same, previews too."""
    scenario = with_sample_powers(scenario) if seed % 2 else scenario
    entry, sheet = scenario.combatants[seed % len(scenario.combatants)]
    if scenario.ruleset.portrait(sheet).npc != scenario.ruleset.portrait(scenario.combatants[-1][1]).npc:
        entry, sheet = scenario.combatants[-1]
    lineup = list(scenario.combatants)
    lineup.insert(seed % len(lineup), (RosterEntry(HIDDEN_NAME, entry.side, hidden=True), sheet))
    plain, with_hidden = (_started(each, seed) for each in (scenario, scenario._replace(combatants=lineup)))
    for id, asked in _turns(plain):
        by = plain.answerer(asked)
        answer = bots_suggestion(plain.truth.sight(by), asked.question, plain.random_source).answer
        twin_id = next((key for key, each in with_hidden.due() if each.question == asked.question), id)
        if by != GAME_MASTER:
            mine, others = replies(plain.truth.sight(by), id), replies(with_hidden.truth.sight(by), twin_id)
            _expect_alike(mine, others, plain.truth.name(asked.question.actor))
        plain.play(by, moves.answer_prompt(id, answer))
        with_hidden.play(by, moves.answer_prompt(twin_id, answer))
        _expect_same_sent(plain, with_hidden, but=GAME_MASTER.seat)


@_on_each_scenario
def check_sealed_declarations(scenario: Scenario, seed: int) -> None:
    """Whatever a player locks, everybody else is sent the same until its reveal: the GM too."""
    table, twin = (_started(scenario, seed) for _ in range(2))
    for id, asked in _turns(table):
        by, sealed = table.answerer(asked), asked.mode == "sealed"
        sight = table.truth.sight(by)
        answer = bots_suggestion(sight, asked.question, SeededRandomSource(len(table.entries))).answer
        if sealed:
            for each, first in ((table, answer), (twin, asked.question.offer(sight).default)):
                each.command("hold")
                each.play(by, moves.answer_prompt(id, first))
            _expect_same_sent(table, twin, but=by.seat)
        for each in (table, twin):
            each.play(by, moves.answer_prompt(id, answer))
            if sealed:
                each.command("resume")
            each.clear_sent()


@_on_each_scenario
def check_meddling(scenario: Scenario, seed: int) -> None:
    """Random answers and rulings never break a rule or a view, and undo brings back exactly what was."""
    table, rng = _started(scenario, seed), Random(seed)
    for _ in range(RANDOM_STEPS):
        _play_at_random(table, rng)
        _expect_fresh_views(table, rng.choice(list(table.watchers)))
    _expect_fold(table)
    _expect_undo(table, rng.randint(1, 20))


@_on_each_scenario
def check_powers(scenario: Scenario, seed: int) -> None:
    """With sample powers on every sheet, random uses and rulings break nothing, and the bots still finish."""
    if not isinstance(scenario.ruleset, PowerGame):
        return
    options = replace(scenario.options, physical_dice=("players", "nobody")[seed % 2])
    armed = with_sample_powers(scenario._replace(options=options))
    table, rng = _started(armed, seed, watch=False), Random(seed)
    for step in range(RANDOM_STEPS):
        if not table.truth.fighting:
            _expect_fold(table)
            table = _started(armed, seed + step, watch=False)
        if rng.random() < 0.3 and (use := power_under_way(table)):
            table.reload()
            interrupt(table, use, rng)
        elif rng.random() < 0.5 or not use_a_power(table, rng):
            _play_at_random(table, rng)
    _expect_fold(table)
    table = _started(armed, seed, watch=False)
    for id, asked in _turns(table):
        table.let_bot_answer(id, asked)


@_on_each_scenario
def check_secret_powers(scenario: Scenario, seed: int) -> None:
    """Whatever an NPC's saves, defences and unused powers, others are sent the same until play shows them."""
    if not isinstance(scenario.ruleset, PowerGame):
        return
    secretive = scenario._replace(options=replace(scenario.options, monster_numbers="bands"))
    table, rng = _started(with_sample_powers(secretive), seed, watch=False), Random(seed)
    for id, asked in islice(_turns(table), TWIN_TURNS):
        twin, by = with_other_secrets(table, rng), table.answerer(asked)
        viewer = ONLOOKER if by == GAME_MASTER else by
        name = _who(table, viewer)
        _expect_alike([*table.view(viewer).items()], [*twin.view(viewer).items()], name)
        if by != GAME_MASTER:
            _expect_alike(replies(table.truth.sight(by), id), replies(twin.truth.sight(by), id), name)
        answer = asked.question.suggest(table.truth.sight(by), rng).answer
        table.play(by, moves.answer_prompt(id, answer))
        twin.play(by, moves.answer_prompt(id, answer))
        if outcome(table) == outcome(twin):
            lines = (lines_for(ONLOOKER, each.entries[-1].log_lines) for each in (table, twin))
            _expect_alike(next(lines), next(lines), SPECTATOR)


CHECKS = (
    check_fights_end,
    check_views,
    check_fold,
    check_restart,
    check_hidden_fighters,
    check_sealed_declarations,
    check_meddling,
    check_powers,
    check_secret_powers,
)


def _scenarios(ruleset: Ruleset[Any]) -> list[tuple[str, Scenario]]:
    if not ruleset.scenarios():
        raise Nonconforming(f"{ruleset.id} has no scenario to play.")
    return [(name, built_in(name, ruleset.id)) for name in ruleset.scenarios()]


def _started(scenario: Scenario, seed: int, *, watch: bool = True) -> RecordingTable:
    table = RecordingTable(scenario, SeededRandomSource(seed))
    for each in table.truth.combatants():
        if not each.hidden and not table.truth.need(GLIMPSE, each.id).npc:
            table.sit(each.name)
    if watch:
        table.watch_everybody()
    table.command("start")
    return table


def _turns(table: OfflineTable) -> Iterator[tuple[str, OpenPrompt]]:
    for _ in range(MAX_ANSWERS):
        if not table.truth.fighting:
            return
        if not (due := table.due()):
            raise Nonconforming("the fight is on, but nobody is asked anything.")
        yield due[0]
    raise Nonconforming(f"the fight is still on after {MAX_ANSWERS:,} answers.")


def _play_at_random(table: RecordingTable, rng: Random) -> None:
    due, truth = table.due(), table.truth
    try:
        if due and (luck := rng.random()) < 0.7:
            id, asked = rng.choice(due)
            by = table.answerer(asked)
            if luck < 0.4:
                table.let_bot_answer(id, asked)
            else:
                answer = random_answer(asked.question.offer(truth.sight(by)).actions, rng)
                previews.preview(truth.sight(by), Preview(answer, id))
                table.play(by, moves.answer_prompt(id, answer))
        else:
            answer = random_command(table.menu(GAME_MASTER), rng)
            previews.preview(truth.sight(GAME_MASTER), Preview(answer))
            table.play(GAME_MASTER, moves.run_command(answer))
    except Refused:
        pass


def _who(table: OfflineTable, viewer: Viewer) -> str:
    return table.truth.need(SEAT, viewer.seat).name if viewer.seat else SPECTATOR


def _expect_same(state: State, other: State, what: str) -> None:
    if change := next(differences(state, other), None):
        was = state.get(change.kind, {}).get(change.subject)
        raise Nonconforming(f"{what} has {change.fact} as its {change.kind}, in place of {was}.")


def _expect_fold(table: OfflineTable) -> None:
    decoder = LogDecoder(table.ruleset)
    try:
        for body in table.commits():
            decoder.decode(body)
    except Unreadable as error:
        raise Nonconforming(f"what was stored cannot be read back: {error.__cause__}") from error
    _expect_same(table.state, decoder.state, "the folded log")


def _expect_fresh_views(table: RecordingTable, only: str = "") -> None:
    for name, watcher in table.watchers.items():
        if only in ("", name) and (fresh := table.view(watcher.viewer)) != watcher.view:
            stale = [key for key in {*fresh, *watcher.view} if fresh.get(key) != watcher.view.get(key)]
            raise Nonconforming(f"the patched view of {name} is stale in {stale}.")


def _expect_same_sent(table: RecordingTable, twin: RecordingTable, *, but: str) -> None:
    for name, watcher in table.watchers.items():
        if name != but:
            _expect_alike(watcher.sent, twin.watchers[name].sent, name)
    table.clear_sent()
    twin.clear_sent()


def _expect_alike(sent: Sequence[object], other: Sequence[object], name: str) -> None:
    if sent != other:
        odd = [each for each in (*sent, *other) if each not in sent or each not in other]
        raise Nonconforming(f"a secret shows to {name}: {odd[:2] or 'in the order of things'}")


def _expect_undo(table: OfflineTable, steps: int) -> None:
    expected = table.state
    for _ in range(steps):
        if fact := expected.get(UNDO_POINT.name, {}).get(""):
            expected = table.states[fact.value.before]
    expected = with_changes_of_mind(table.ruleset, expected, table.state)
    table.command(f"undo {steps}")
    _expect_same(_by_origin(expected), _by_origin(table.state), f"the table after undoing {steps} steps")


def _by_origin(state: State) -> State:
    """The game facts, less the new ids that undo gives to prompts."""
    prompts = {fact.value.origin: fact for fact in state.get(PROMPT.name, {}).values()}
    return {**game_facts(state), PROMPT.name: prompts}
