"""Songs of Loss: initiative is a purse of action points, and every parry is paid out of it."""

from affray_server.rulesets.songs_of_loss.ruleset import SongsOfLoss

RULESET = SongsOfLoss()
