"""The typed grammar, read and spelled."""

import random
from collections import Counter

import pytest

from affray_protocol.answers import checked
from affray_protocol.errors import Refused
from affray_protocol.prompts import (
    Action,
    Allocate,
    Answer,
    Choice,
    Item,
    Number,
    Placement,
    Slot,
    Text,
    Toggle,
)
from affray_protocol.spelling import spell_answer, usage
from affray_protocol.typed import UnknownAction, names_an_action, read_answer
from affray_protocol.vocabulary import first_words
from tests.support.offers import DECLARE, MENU, PASS, PEOPLE, options

TOKENS = Allocate(
    "tokens",
    "Tokens",
    (
        *(Item(f"t{n}", "Token") for n in range(3)),
        *(Item(f"v{n}", "Vehicle Token", slots=("drive",)) for n in range(2)),
        Item("g", "Guard Token"),
    ),
    (Slot("strike", "Strike", targets=PEOPLE), Slot("guard", "Guard"), Slot("drive", "Drive")),
)
MIXED = Allocate(
    "dice",
    "Dice",
    (Item("a", "3", 3, 6), Item("b", "3", 3, 8), Item("c", "Luck")),
    (Slot("attack", "Attack"), Slot("hold", "Hold")),
    value=(Placement("a", "hold"),),
)
GROUP = Action(
    "orders",
    "Orders",
    tuple(
        Allocate(
            f"g{n}", f"Goblin {n}", (Item("x", "4", 4, 6), Item("y", "2", 2, 6)), DECLARE.fields[0].slots
        )
        for n in (1, 2)
    ),
)
AWKWARD = options(
    "Ann", "Ann damage", "Snöri", "Snori", "at", "And", "none", "Who", "side", 'Bo "Axe" Li', "Cy, the bold",
    "-1", "1", "+1", "Twin", "Twin", "[red]x", "🐉", "Atli", "Goblin 1", "Goblin 12", "…", "“Q”", "yes",
)  # fmt: skip
FORM = Action(
    "form",
    "Fill in",
    (
        Choice("who", "Who", AWKWARD),
        Choice("friends", "Friends", AWKWARD, optional=True, several=3),
        Text("note", "Note", 500, optional=True),
        Choice("target", "Target", AWKWARD, optional=True, value=("id0",)),
        Text("side", "Side", 40, optional=True, value="Wolves"),
        Number("bonus", "Bonus", -9, 9, optional=True, value=2),
        Toggle("hidden", "Hidden", value=True),
    ),
)
OFFERS = [
    [DECLARE, PASS],
    [Action("spend", "Spend", (TOKENS, Choice("target", "Target", PEOPLE, optional=True))), PASS],
    [Action("attack", "Attack", (MIXED,)), Action("hold", "Hold back")],
    [GROUP, PASS],
    [FORM],
    [
        Action(
            "aim",
            "Aim",
            (
                Allocate(
                    "dice",
                    "Dice",
                    MIXED.items,
                    (Slot("shoot", "Shoot", targets=AWKWARD), Slot("damage", "Damage")),
                ),
            ),
        )
    ],
    MENU,
]


def placed(actions, line):
    answer = read_answer(actions, line)
    return [
        " ".join(filter(None, (p.item, p.slot, p.target))) for f in answer.values for p in answer.placed(f)
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("attack 6 3 at Hugin damage 3", ["six attack id0", "carried attack id0", "three damage"]),
        ("ATT at snori 6, dam 3", ["six attack id1", "carried damage"]),
        ("declare defend 3 counter 3 at hu", ["carried defend", "three counter id0"]),
        ("counter 3 at Goblin 12 defend 3", ["three counter id3", "carried defend"]),
        ("attack 6 at o’hara", ["six attack id4"]),
        ("attack Hugin 6", ["six attack id0"]),
        ("attack 6 snori dam 3", ["six attack id1", "carried damage"]),
        ("attack 6 on the goblin 12 and then defend 3", ["six attack id3", "carried defend"]),
        ("attack 6 damage 3 at g1", ["six attack id2", "carried damage"]),
    ],
)
def test_dice_go_to_slots(line, expected):
    assert placed([DECLARE, PASS], line) == expected


@pytest.mark.parametrize(
    ("offer", "line", "expected"),
    [
        (1, "guard", ["t0 guard"]),
        (1, "strike 2 at Hugin guard 1", ["t0 strike id0", "t1 strike id0", "t2 guard"]),
        (1, "drive 2 vehicle guard guard token", ["v0 drive", "v1 drive", "g guard"]),
        (2, "attack d8=3 luck hold 3", ["b attack", "c attack", "a hold"]),
        (2, "att 3", ["a attack"]),
        (2, "attack hold 3", ["a hold"]),
        (3, "orders Goblin 1 defend 4 goblin 2 defend 4 2", ["x defend", "x defend", "y defend"]),
    ],
)
def test_tokens_mixed_pools_and_groups(offer, line, expected):
    assert placed(OFFERS[offer], line) == expected


@pytest.mark.parametrize(
    ("line", "action", "values"),
    [
        ("set Hugin health_lost 5", "set", {"who": "id0", "field": "health_lost", "value": "5"}),
        ("set hug health lost −5", "set", {"who": "id0", "field": "health_lost", "value": "−5"}),
        ("set Hugin value 3", "set", {"who": "id0", "field": "value", "value": "3"}),
        (
            "add Old Ghoul, side The Dead hidden",
            "add",
            {"name": "Old Ghoul", "side": "The Dead", "hidden": True},
        ),
        ("add Ghoul hit points 7 hidden no", "add", {"name": "Ghoul", "hit_points": 7, "hidden": False}),
        ('add "side" side “Far side”', "add", {"name": "side", "side": "Far side"}),
        ("hide Hugin and Snöri, goblin 1", "hide", {"who": ("id0", "id1", "id2")}),
        ("say something wicked, this way", "say", {"text": "something wicked, this way"}),
        ("say text me", "say", {"text": "text me"}),
        ('say "Run", he said', "say", {"text": '"Run", he said'}),
        ("say " + "la " * 900, "say", {"text": "la " * 899 + "la"}),
        ("end the fight", "end", {}),
    ],
)
def test_fields_in_order_or_by_name(line, action, values):
    assert read_answer(MENU, line) == Answer(action, values)


def test_the_only_action_need_not_be_named():
    rule = [Action("answer", "Answer", (Text("text", "Ruling", 80),))]
    assert read_answer(rule, "a rock falls").text("text") == "a rock falls"
    pick = [Action("hunt", "Hunt", (Choice("target", "Target", PEOPLE),))]
    assert {read_answer(pick, line).text("target") for line in ("hu", "hun Hugin", "hunt at hu")} == {"id0"}
    assert read_answer([Action("rule", "Rule", (Toggle("hit", "Hit"),))], "yes").toggled("hit")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("attack 5", "There is no 5 left to place. Dice left: 6, 3 and 3."),
        ("attack 6 6", "There is no 6 left to place. Dice left: 3 and 3."),
        ("attack", 'Say which dice go to Attack, as in "attack 3".'),
        ("attack 6 at gob", '"gob" could mean Goblin 1 or Goblin 12.'),
        ("attack 6 at Hugni", 'Attack: there is no "Hugni". Did you mean "Hugin"?'),
        ("defend 6 at Hugin", "Defend takes no target."),
        ("soak 6", "Soak: You have no shield."),
        ("d 6", '"d" could mean declare, damage or defend.'),
        ("pass 3", 'Pass: "3" means nothing here. Nothing more is needed.'),
    ],
)
def test_a_mistake_is_named(line, reason):
    with pytest.raises(Refused) as refusal:
        read_answer([DECLARE, PASS], line)
    assert str(refusal.value) == reason
    assert not isinstance(refusal.value, UnknownAction)


def test_an_answer_carries_its_actions_guard():
    assert read_answer([Action("force", "Reveal now", guard="turn")], "force").guard == "turn"


def test_a_slots_prefix_beats_an_option():
    offer = [
        Action(
            "declare", "Declare", (*DECLARE.fields, Choice("for", "For", options("Damage"), optional=True))
        )
    ]
    assert placed(offer, "defend 6 dam 3") == ["six defend", "carried damage"]
    assert placed(offer, "dam 3") == ["carried damage"]
    assert placed(offer, "at 6 at hu") == ["six attack id0"]


def test_a_slot_cut_short_or_mistyped_never_passes_for_a_description():
    offer = [Action("run", "Run", (Text("how", "How", 80, optional=True), TOKENS)), PASS]
    assert placed(offer, "run gua 2") == ["t0 guard", "t1 guard"]
    assert read_answer(offer, "run for the door").text("how") == "for the door"
    with pytest.raises(Refused, match='Did you mean "guard"'):
        read_answer(offer, "run gaurd 2")


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("eel", {"target": "id0"}),
        ("gob 2 quietly", {"target": "id2", "words": "quietly"}),
        ("goblin1", {"target": "id1"}),
        ("the eel", {"target": "id0"}),
        ("the usher", {"target": "id3"}),
        ("against g2", {"target": "id2"}),
        ("2", {"words": "2"}),
        ("on a whim", {"words": "on a whim"}),
    ],
)
def test_a_name_is_found_as_people_say_it(typed, values):
    foes = options("Mother Eel", "Goblin 1", "Goblin 2", "The Usher")
    fields = Choice("target", "Target", foes, optional=True), Text("words", "Words", 80, optional=True)
    assert read_answer([Action("attack", "Attack", fields), PASS], f"attack {typed}").values == values


def test_a_misspelt_target_never_passes_for_a_description():
    foes = options("Mother Eel", "Goblin 1")
    fields = Choice("target", "Target", foes, optional=True), Text("words", "Words", 80, optional=True)
    offer = [Action("attack", "Attack", fields), PASS]
    with pytest.raises(Refused, match=r'there is no "Gobiln". Did you mean "Goblin 1"\? .* in quotes'):
        read_answer(offer, "attack Gobiln 1")
    assert read_answer(offer, 'attack "Gobiln 1"').values == {"words": "Gobiln 1"}
    assert read_answer(offer, "attack eel gobbling").values == {"target": "id0", "words": "gobbling"}


def test_a_prefix_never_cuts_a_number():
    remove = [Action("remove", "Remove", (Choice("who", "Who", options("Goblin 12", "Goblin 2")),)), PASS]
    with pytest.raises(Refused, match="could mean"):
        read_answer(remove, "remove Goblin 1")


@pytest.mark.parametrize("line", ["", "  ", "undo", "atack 6"])
def test_an_unknown_first_word_is_told_apart(line):
    with pytest.raises(UnknownAction):
        read_answer([DECLARE, PASS], line)
    assert not names_an_action([DECLARE, PASS], line)


def test_shapes():
    assert first_words([DECLARE, PASS]) == ["attack", "damage", "defend", "soak", "counter", "pass"]
    assert [usage(action) for action in MENU[:2]] == [
        "set WHO FIELD VALUE",
        "add NAME [side …] [hit_points …] [hidden]",
    ]
    assert "[attack DICE at NAME] [damage DICE]" in usage(DECLARE)
    line = "attack 6 3 at Hugin damage 3"
    assert spell_answer([DECLARE, PASS], read_answer([DECLARE, PASS], line)) == line


def any_value(rng, field):
    match field:
        case Choice():
            ids = [
                option.id
                for option in rng.sample(field.options, rng.randint(not field.optional, field.several or 1))
            ]
            return tuple(ids) if field.several else next(iter(ids), None)
        case Number():
            return rng.choice([None, rng.randint(field.min, field.max)])
        case Toggle():
            return rng.random() < 0.5
        case Text():
            return "".join(
                rng.choices(['"', "“", "”", " ", "side ", "at", ",", "é", "5", "\\"], k=rng.randint(0, 6))
            )
    slots = [(item, rng.choice(field.slots)) for item in field.items if rng.random() < 0.6]
    return tuple(Placement(item.id, s.id, rng.choice(s.targets).id if s.targets else "") for item, s in slots)


def meaning(action, answer):
    """The values, with equal dice and equal tokens interchangeable."""
    values = dict(answer.values)
    for field in action.fields:
        if isinstance(field, Allocate):
            kinds = {item.id: (item.label, item.sides) for item in field.items}
            values[field.id] = Counter((kinds[p.item], p.slot, p.target) for p in answer.placed(field.id))
    return answer.action, values


@pytest.mark.parametrize("actions", OFFERS)
def test_a_spelled_answer_reads_back(actions):
    rng, legal = random.Random(1), 0
    for _ in range(400):
        action = rng.choice(actions)
        answer = Answer(action.id, {field.id: any_value(rng, field) for field in action.fields})
        try:
            expected = meaning(action, checked(actions, answer))
        except Refused:
            continue
        legal += 1
        line = spell_answer(actions, answer)
        assert meaning(action, checked(actions, read_answer(actions, line))) == expected, line
    assert legal > 100


@pytest.mark.parametrize("actions", OFFERS)
def test_any_line_is_read_or_refused(actions):
    rng, outcomes = random.Random(2), Counter()
    words = [word.strip("[]") for action in actions for word in usage(action).split()]
    words += [
        "at",
        "and",
        "none",
        "3",
        "6",
        "0",
        "-1",
        "9" * 5000,
        '"',
        '""',
        ",",
        "-",
        "\0",
        "\ud83d",
        "²",
        "Hu",
        "Ann",
    ]
    for _ in range(600):
        try:
            read_answer(
                actions,
                " ".join([rng.choice(first_words(actions)), *rng.choices(words, k=rng.randint(0, 4))]),
            )
            outcomes["read"] += 1
        except Refused:
            outcomes["refused"] += 1
    assert outcomes.keys() == {"read", "refused"}


def test_two_long_texts_fit_on_one_line_when_quoted():
    paste = Action("paste", "Paste", (Text("text", "Text", 9000), Text("corrections", "Corrections", 900)))
    answer = read_answer([paste], 'paste "Orc AC 6, HD 1" corrections "Orc: AC 5"')
    assert answer.values == {"text": "Orc AC 6, HD 1", "corrections": "Orc: AC 5"}


@pytest.mark.parametrize("left", ["Orc", "Orc 1"])
def test_the_number_of_a_target_that_is_gone_is_not_taken_for_a_modifier(left):
    boons = Number("boons", "Boons", -10, 10, value=0)
    attack = Action("attack", "Attack", (Choice("target", "Target", options(left)), boons))
    with pytest.raises(Refused, match='type "boons 2"'):
        read_answer([attack], "attack at Orc 2")
    assert read_answer([attack], "attack at Orc boons 2").values["boons"] == 2
    assert read_answer([attack], "attack at Orc -1").values["boons"] == -1
