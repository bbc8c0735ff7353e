"""Random encounter tables: a Difficulty for each roll of 2d6, and monsters to make it up."""

from affray_server.rulesets.demon_lord.encounters.figures import TIERS, Figures, tier
from affray_server.rulesets.demon_lord.encounters.formats import as_csv, as_markdown, cells
from affray_server.rulesets.demon_lord.encounters.monsters import (
    DIFFICULTIES,
    Encounter,
    Split,
    nearest_difficulty,
    roll_encounter,
    splits,
)
from affray_server.rulesets.demon_lord.encounters.table import Row, exact_table, weighted_mean, whole_table

__all__ = [
    "DIFFICULTIES",
    "TIERS",
    "Encounter",
    "Figures",
    "Row",
    "Split",
    "as_csv",
    "as_markdown",
    "cells",
    "exact_table",
    "nearest_difficulty",
    "roll_encounter",
    "splits",
    "tier",
    "weighted_mean",
    "whole_table",
]
