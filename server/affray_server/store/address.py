"""Reads a Postgres URL as people write it, into one for the driver and a name that is safe to show."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from affray_protocol.errors import AffrayError

_HOST = r"(?:\[[0-9a-f:.]+\]|[^\s:@/?#,\[\]]*)(?::[0-9]{1,5})?"
_URL = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://(?:(?P<login>[^/?#]*)@)?"
    rf"(?P<hosts>{_HOST}(?:,{_HOST})*)(?P<path>/[^@?#]*)?(?P<query>\?[^@#]*)?",
    re.IGNORECASE,
)


class Address(NamedTuple):
    dsn: str
    description: str


def read_address(url: str) -> Address:
    # No part of a URL that does not parse is repeated: there is no telling which part is the password.
    found = _URL.fullmatch(url.strip())
    if not found or any(int(port) > 65535 for port in re.findall(r":(\d+)(?:,|$)", found["hosts"])):
        raise AffrayError(
            "The database URL should look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any "
            "/, ? or # in the password written as %2F, %3F or %23. Leave it out to use SQLite."
        )
    login, hosts, path, query = found.groups(default="")
    login = login and login.replace("@", "%40") + "@"
    options = dict(parse_qsl(query[1:]))
    place = unquote(hosts) or options.get("host", "localhost")
    if not re.search(r":\d+$", place):
        place += f":{options.get('port', 5432)}"
    name = unquote(path[1:]) or options.get("dbname", "")
    return Address(f"postgresql://{login}{hosts}{path}{query}", f"Postgres at {place}/{name}".rstrip("/"))
