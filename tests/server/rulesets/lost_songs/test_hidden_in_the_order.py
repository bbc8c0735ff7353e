from affray_protocol.views import Phase, piece
from affray_server.engine import ONLOOKER
from tests.support.lost_songs import ann, begun, bo, faces, fighter


def test_play_passes_over_a_hidden_fighter_with_no_gap_count_or_wait():
    ghoul = fighter("Ghoul", "Undead", [2, 3, 4], hidden=True)
    haunted, plain = (begun(ann([2, 2, 3]), *extra, bo([4, 5, 5])) for extra in ([ghoul], []))
    assert sum(faces(plain, "Ann")) < sum(ghoul["dice"]) < sum(faces(plain, "Bo"))
    for who in ("Ann", "Bo"):
        assert piece(haunted.view(ONLOOKER), Phase).awaited == (who,)
        assert haunted.view(ONLOOKER) == plain.view(ONLOOKER)
        for table in (haunted, plain):
            table.answer(who, "pass")
    assert haunted.log(ONLOOKER) == plain.log(ONLOOKER)
