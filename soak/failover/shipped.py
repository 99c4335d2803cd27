"""The files in deploy/, with nothing changed but their addresses, paths and secrets."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from soak.proxy import HOST

DEPLOY = Path(__file__).parents[2] / "deploy"

_BLANK = re.compile(r"\b(?:NODE_NAME|PRIVATE_NETWORK|[A-Z0-9]+_(?:ADDRESS|PASSWORD))\b")


@dataclass(frozen=True)
class Ports:
    postgresql: int
    patroni: int
    etcd: int
    etcd_peers: int


@dataclass(frozen=True)
class Routes:
    """The ports of the link that stands between one data node and the other two."""

    to_its_postgresql: int
    to_its_patroni: int
    from_it_to_etcd: list[int]


def certify(folder: Path, name: str) -> None:
    subprocess.run([DEPLOY / "certify-data-node", name, HOST], cwd=folder, check=True, capture_output=True)


def patroni(folder: Path, ports: Ports, routes: Routes, programs: Path, passwords: dict[str, str]) -> str:
    etcd = {f"DB{n}_ADDRESS:2379": f"{HOST}:{port}" for n, port in enumerate(routes.from_it_to_etcd, 1)}
    changes = {
        "NODE_NAME": folder.name,
        "listen: NODE_ADDRESS:5432": f"listen: {HOST}:{ports.postgresql}",
        "listen: NODE_ADDRESS:8008": f"listen: {HOST}:{ports.patroni}",
        "connect_address: NODE_ADDRESS:5432": f"connect_address: {HOST}:{routes.to_its_postgresql}",
        "connect_address: NODE_ADDRESS:8008": f"connect_address: {HOST}:{routes.to_its_patroni}",
        "PRIVATE_NETWORK": f"{HOST}/32",
        "/usr/lib/postgresql/15/bin": str(programs),
        **dict.fromkeys(("/etc/patroni", "/var/lib/patroni", "/run/patroni"), str(folder)),
        # There is no such file. The real device would reset the machine when Patroni is frozen.
        "/dev/watchdog": str(folder / "watchdog"),
    }
    return _fill("patroni.yml", changes | etcd | passwords)


def without_synchronous_replication(config: str) -> str:
    return _replace(config, {"synchronous_mode: true": "synchronous_mode: false"})


def etcd(folder: Path, ports: Ports, members: list[Ports]) -> dict[str, str]:
    """etcd's environment."""
    peers = {f"DB{n}_ADDRESS:2380": f"{HOST}:{member.etcd_peers}" for n, member in enumerate(members, 1)}
    changes = {
        "NODE_NAME": folder.name,
        "NODE_ADDRESS:2379": f"{HOST}:{ports.etcd}",
        "NODE_ADDRESS:2380": f"{HOST}:{ports.etcd_peers}",
        "/etc/etcd": str(folder),
        "/var/lib/etcd": str(folder / "etcd"),
    }
    return dict(re.findall(r"^(\w+)=(.*)$", _fill("etcd.env", changes | peers), re.MULTILINE))


def _fill(name: str, changes: dict[str, str]) -> str:
    text = _replace((DEPLOY / name).read_text(), changes)
    if blank := _BLANK.search(text):
        raise LookupError(f"The soak has no value for {blank[0]} in deploy/{name}.")
    return text


def _replace(text: str, changes: dict[str, str]) -> str:
    for shipped, ours in changes.items():
        if shipped not in text:
            raise LookupError(f"The file in deploy/ no longer says {shipped!r}.")
        text = text.replace(shipped, ours)
    return text
