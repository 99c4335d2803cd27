"""A database URL, read as libpq reads it, and rewritten for asyncpg one host at a time.

asyncpg would send each parameter that it does not know to the server as a setting, and would try hosts in turn.
"""

import os
import ssl
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from fairhall._internal.store.connection.faults import Unusable

_LIBPQ = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()} | {"ssl", "requiressl"}
_ASYNCPG = {
    *("dbname", "user", "password", "passfile", "service", "options", "krbsrvname", "gsslib"),
    *("sslmode", "sslcert", "sslkey", "sslpassword", "sslrootcert", "sslcrl", "sslnegotiation"),
    *("ssl_min_protocol_version", "ssl_max_protocol_version"),
}
_CHECKS = ("channel_binding", "gssencmode", "sslcertmode", "require_auth", "requirepeer", "sslcrldir")
_NOT_WITH_SYSTEM_ROOTS = ("sslcrl", "sslcert", "ssl_min_protocol_version")
"""asyncpg passes over these when it is handed a context."""
_TLS_FILES = ("sslrootcert", "sslcrl", "sslcert", "sslkey")
_VARIABLES = {
    option.keyword.decode(): option.envvar.decode()
    for option in psycopg.pq.Conninfo.get_defaults()
    if option.envvar and option.keyword.decode() in (*_CHECKS, *_TLS_FILES, "sslmode")
}
_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Host:
    name: str
    url: str = field(repr=False)


@dataclass(frozen=True)
class Target:
    hosts: list[Host]
    connect_seconds: int
    tls: ssl.SSLContext | None
    """Only for `sslrootcert=system`. asyncpg makes any other from the URL."""
    prefers_standby: bool
    session: dict[str, str]
    """Parameters that are not libpq's, which are taken to be settings of the session."""
    unchecked: list[str]
    """Parameters that ask for a check which asyncpg cannot make."""
    files: dict[str, Path]
    """Those that a connection will read, by parameter."""


def parse(url: str) -> Target:
    """Raises ValueError, whose words never quote the URL."""
    given, session = _parameters(url)
    if given.get("sslmode") != "disable":  # The private cluster's, for which no variable is meant.
        given = {name: os.environ[key] for name, key in _VARIABLES.items() if os.environ.get(key)} | given
    unchecked = [name for name in _CHECKS if given.get(name, "prefer") not in ("prefer", "allow", "disable")]
    # Either of these promises encryption, so TLS must stand in for it.
    if {"channel_binding", "gssencmode"} & {*unchecked} and not given.get("sslmode", "").startswith("verify"):
        given["sslmode"] = "require"
    tls = ssl.create_default_context() if given.get("sslrootcert") == "system" else None
    if tls:
        unchecked += [f"{name} with sslrootcert=system" for name in _NOT_WITH_SYSTEM_ROOTS if name in given]
    shared = {name: value for name, value in given.items() if name in _ASYNCPG}

    names, addresses, ports = (given.get(name, "").split(",") for name in ("host", "hostaddr", "port"))
    hosts = []
    for name, address, port in zip_longest(
        names, addresses, ports * len(names) if len(ports) == 1 else ports
    ):
        # asyncpg checks a certificate against the name that it dials.
        host = (name if name and (tls or given.get("sslmode") == "verify-full") else address or name) or ""
        own = {"host": f"[{host}]" if ":" in host else host, "port": port}
        query = urlencode(shared | {key: value for key, value in own.items() if value}, quote_via=quote)
        hosts.append(Host(f"{host or 'localhost'}:{port or 5432}", f"postgresql://?{query}"))
    return Target(
        hosts=hosts,
        connect_seconds=max(int(given.get("connect_timeout", 0)), 0) or _CONNECT_SECONDS,
        tls=tls,
        prefers_standby=given.get("target_session_attrs") in ("standby", "prefer-standby", "read-only"),
        session=session,
        unchecked=unchecked,
        files=_files(given),
    )


def check_files(target: Target) -> None:
    """asyncpg's error names no file, and looks like that of a database which is away."""
    for name, path in target.files.items():
        try:
            path.open("rb").close()
            if name not in ("passfile", "sslkey"):
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        except ssl.SSLError:
            raise Unusable(
                "unreadable", f"The database's {name}, {path}, holds no certificate in PEM."
            ) from None
        except OSError as error:
            raise Unusable(
                "unreadable",
                f"Cannot read the database's {name}, {path}: {error.strerror}. "
                "Fairhall's user must be able to read it, and to enter each folder above it.",
            ) from None


def _files(given: dict[str, str]) -> dict[str, Path]:
    mode = given.get("sslmode", "prefer")
    names = [] if "password" in given else ["passfile"]
    if mode not in ("disable", "allow", "prefer") and given.get("sslrootcert") != "system":
        names += _TLS_FILES
        if mode.startswith("verify"):
            given = {"sslrootcert": os.path.expanduser("~/.postgresql/root.crt")} | given  # noqa: PTH111 (There may be no home.)
    return {name: Path(given[name]) for name in names if given.get(name)}


def _parameters(url: str) -> tuple[dict[str, str], dict[str, str]]:
    """libpq's own, and the rest. A password may hold a question mark, so the query is looked for after it."""
    scheme, _, rest = url.partition("://")
    start = len(scheme) + 3 + (rest.partition("/")[0].find("@") + 1)
    place, _, query = url[start:].partition("?")
    pairs = {unquote(pair.partition("=")[0]): pair for pair in query.split("&") if pair}
    others = {name: unquote(pair.partition("=")[2]) for name, pair in pairs.items() if name not in _LIBPQ}
    kept = "&".join(pair for name, pair in pairs.items() if name not in others)
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(f"{url[:start]}{place}?{kept}").items()}
    except psycopg.Error:
        raise ValueError("The URL is malformed.") from None
    if "database" in others:  # asyncpg's own word for it.
        given.setdefault("dbname", others.pop("database"))
    return given, others
