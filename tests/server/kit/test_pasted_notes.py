"""What a pasted line says besides its figures stays on its card, in every game that pastes."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import moves, previews
from affray_server.content.scenarios import read_scenario
from affray_server.content.sheets import form, form_values
from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable

LONG = 'Save against "paralysis", or lie still; armor 2 is no help. ' * 40 + "The end."
OLD_SCHOOL = "Asp: AC 6, HD 1, hp 4, Att 1 × bite (1d3 + venom), MV 90', SV D12 W13, ML 9, Size S, XP 650"
LINES = {
    "classic": OLD_SCHOOL,
    "lost-songs": OLD_SCHOOL,
    "songs-of-loss": "Asp: melee 6, dodge 4, armor 0. Special: spits venom",
}


def empty(ruleset):
    return OfflineTable(read_scenario(f'ruleset = "{ruleset}"'), SeededRandomSource(1))


def send(table, command, **values):
    table.play(GAME_MASTER, moves.run_command(Answer(command, values)))


def preview(table, command, **values):
    return previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer(command, values)))


@pytest.mark.parametrize("ruleset", LINES)
def test_notes_are_for_the_gm_and_survive_download_upload_keep_and_edit(ruleset):
    table = empty(ruleset)
    player = table.sit("Bo")
    send(table, "paste", text=f"{LINES[ruleset]}\nNotes: {LONG}")
    notes = table.sheet("Asp").notes
    assert "venom" in notes and LONG in notes
    assert "The end." in str(table.view(GAME_MASTER))
    for viewer in (player, ONLOOKER):
        assert "lie still" not in str((table.view(viewer), table.log(viewer)))

    other = empty(ruleset)
    send(other, "upload", file=preview(table, "download").panels[0].downloads[0].text)
    other.command("keep Asp")
    other.command("call Asp")
    assert [other.sheet(each.name).notes for each in other.truth.combatants()] == [notes] * 2

    values = form_values(table.sheet("Asp")) | {"notes": f"{notes}\nIt sleeps."}
    send(table, "edit", who=table.id_of("Asp"), **values)
    assert table.sheet("Asp").notes == f"{notes}\nIt sleeps."


def test_short_notes_have_room_to_grow():
    table = empty("classic")
    send(table, "paste", text=OLD_SCHOOL)
    (field,) = (each for each in form(table.sheet("Asp"), running=True) if each.id == "notes")
    assert (field.length, field.lines) == (10_000, True)


def test_a_name_too_long_for_a_card_is_not_cut_silently():
    assert "cut to 60" in str(preview(empty("classic"), "paste", text=OLD_SCHOOL.replace("Asp", "A" * 70)))


def test_a_printed_xp_is_kept_unless_it_is_corrected():
    table = empty("classic")
    assert "XP by hit dice" not in str(preview(table, "paste", text=OLD_SCHOOL))
    send(table, "paste", text=OLD_SCHOOL)
    send(table, "paste", text=OLD_SCHOOL, corrections="name Adder, XP 1,600")
    assert [table.sheet(name).xp_value for name in ("Asp", "Adder")] == [650, 1600]


@pytest.mark.parametrize("ruleset", LINES)
@pytest.mark.parametrize("act", [send, preview])
def test_too_many_for_an_empty_table_are_refused_with_true_numbers(ruleset, act):
    with pytest.raises(Refused, match="room for 200 more, not 510"):
        act(empty(ruleset), "paste", text=f"3 {LINES[ruleset]}\n" * 170)


def test_too_many_in_a_file_are_refused_with_true_numbers():
    table = empty("classic")
    table.command("add Rat count 100")
    file = '[[combatants]]\nname = "Bat"\nside = "Cave"\nhit_points = 1\ncount = 60\n' * 2
    with pytest.raises(Refused, match="room for 100 more, not 120"):
        send(table, "upload", file=file)


@pytest.mark.parametrize("ruleset", LINES)
def test_notes_stay_with_the_keepers_of_a_sheet_that_everybody_sees(ruleset):
    table = empty(ruleset)
    keeper, other = table.sit("Bo"), table.sit("Cy")
    table.command("options monster_numbers all")
    send(table, "paste", text=LINES[ruleset])
    table.command("hand Asp Bo")
    keeper = table.truth.viewer_at(keeper.seat)
    table.command("set Asp notes a werewolf")
    assert all("a werewolf" in str(table.view(viewer)) for viewer in (keeper, GAME_MASTER))
    for viewer in (other, ONLOOKER):
        seen = str((table.view(viewer), table.log(viewer)))
        assert "werewolf" not in seen and "venom" not in seen
