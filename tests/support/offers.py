"""Actions of the kinds that servers offer, for tests of whatever reads or draws them."""

from affray_protocol.prompts import Action, Allocate, Choice, Item, Number, Option, Slot, Text, Toggle


def options(*labels):
    return tuple(Option(f"id{n}", label) for n, label in enumerate(labels))


PEOPLE = options("Hugin", "Snöri", "Goblin 1", "Goblin 12", "O'Hara")
DICE = Allocate(
    "dice",
    "Dice",
    (
        Item("six", "6", 6, 6),
        Item("three", "3", 3, 6),
        Item("carried", "3", 3, 6, "carried", ("attack", "damage", "defend")),
    ),
    (
        Slot("attack", "Attack", targets=PEOPLE, one_target=True),
        Slot("damage", "Damage"),
        Slot("defend", "Defend"),
        Slot("soak", "Soak", disabled="You have no shield."),
        Slot("counter", "Counter", max=1, targets=PEOPLE),
    ),
)
DECLARE = Action("declare", "Declare", (DICE,))
PASS = Action("pass", "Pass")
SHEET = (Option("health_lost", "Health lost"), Option("value", "Value"))
MENU = (
    Action(
        "set",
        "Set a value",
        (Choice("who", "Who", PEOPLE), Choice("field", "Field", SHEET), Text("value", "Value", 80)),
    ),
    Action(
        "add",
        "Add",
        (
            Text("name", "Name", 40),
            Text("side", "Side", 40, optional=True),
            Number("hit_points", "Hit points", 1, 99, optional=True),
            Toggle("hidden", "Hidden"),
        ),
    ),
    Action("hide", "Hide", (Choice("who", "Who", PEOPLE, several=5),)),
    Action("say", "Say something", (Text("text", "Text", 5000),)),
    Action("end", "End the fight", confirm="End it now?"),
    Action("redo", "Redo", disabled="Nothing was undone."),
)
