"""How a server is set up. `affray serve` makes these from its flags."""

from typing import Annotated

from msgspec import Struct

from affray_server.engine.sheet_fields import Between

Limit = Annotated[int, Between(1, 999_999_999)]


class Limits(Struct, frozen=True):
    """Each sits well above real use, and `affray serve --limit NAME=VALUE` changes it."""

    tables: Limit = 10_000
    connections_per_address: Limit = 300
    wrong_secrets_per_minute: Limit = 30  # from one address
    frames_per_second: Limit = 200  # on one connection, with a burst of five seconds' worth
    busy_percent: Limit = 25  # of the server's time, for one address
    hello_seconds: Limit = 10  # for the HTTP request, for the hello, and for its answer
    unsent_bytes: Limit = 2 << 20  # a client that lets so much pile up has stopped reading
    seat_bytes_per_day: Limit = 20_000_000  # that a player adds to a table's log; a GM, ten times that
    seat_picture_bytes: Limit = 2_000_000  # of the portraits that one player has added, as they are stored
    table_picture_bytes: Limit = 150_000_000  # an export takes a third more for them
    import_bytes: Annotated[int, Between(1, 10**12)] = 10**12  # of an export, unpacked; none is so long
    forecasts: Limit = 2  # running at once; further tables wait their turn
    forecast_seconds: Limit = 180
    idle_seconds: Limit = 60  # before a table that nobody is at leaves memory


class Settings(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: int = 8420
    public_url: str = ""  # where others reach this server, if that is a proxy or a tunnel
    behind_proxy: bool = False  # believe X-Forwarded-For and X-Forwarded-Proto, from any peer
    host_key: str = ""  # in place of the one in the store
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = None  # without one, there are no metrics
    seed: int | None = None  # makes dice repeatable, and so guessable: for demos and tests
    limits: Limits = Limits()
