"""The certificate that a service shows, kept fresh: the operator's, or one from the installation's own authority."""

import logging
import secrets
import socket
import ssl
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fairhall._internal.listening.authority import Authority, may_name
from fairhall._internal.refusals import Malformed

_LOOK_SECONDS = 2

_log = logging.getLogger("fairhall")


class Certificate(ABC):
    hosts: list[str]
    """The names and addresses that it covers. The first is the one to give to other machines."""

    def __init__(self) -> None:
        self._made_from = self._source()
        self._context = self._make()
        self._looked_at = time.monotonic()
        self._complaint = ""

    def context(self) -> ssl.SSLContext:
        """For a new connection. If a renewal fails, as between the writing of two files, the last one serves on."""
        if time.monotonic() - self._looked_at >= _LOOK_SECONDS:
            self._looked_at = time.monotonic()
            try:
                if (source := self._source()) != self._made_from:
                    self._context, self._made_from = self._make(), source
                self._complaint = ""
            except (Malformed, OSError) as error:
                if str(error) != self._complaint:
                    _log.warning(
                        "The certificate was not renewed, and the last one is still in use. %s", error
                    )
                self._complaint = str(error)
        return self._context

    @abstractmethod
    def _source(self) -> object:
        """What it is made from. When that changes, it is made again."""

    @abstractmethod
    def _make(self) -> ssl.SSLContext: ...


class Given(Certificate):
    def __init__(self, chain: Path, key: Path | None) -> None:
        """With no file of its own, the key is in the chain's."""
        self._chain, self._key = chain, key or chain
        super().__init__()

    def _source(self) -> object:
        return _read(self._chain), _read(self._key)

    def _make(self) -> ssl.SSLContext:
        try:
            certificate = x509.load_pem_x509_certificates(_read(self._chain))[0]
            names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        except ValueError:
            raise Malformed("bad-certificate", f"{self._chain} holds no certificate in PEM.") from None
        except x509.ExtensionNotFound:
            raise Malformed(
                "bad-certificate", f"{self._chain} has no subjectAltName, so no browser would accept it."
            ) from None
        if (end := certificate.not_valid_after_utc) < datetime.now(UTC):
            raise Malformed("bad-certificate", f"{self._chain} expired on {end:%Y-%m-%d}.")
        try:
            context = _context(self._chain, self._key, password=b"")
        except ssl.SSLError:
            raise Malformed(
                "bad-certificate",
                f"{self._key} does not hold the private key of {self._chain}, in PEM and with no passphrase. "
                "See --tls-key.",
            ) from None
        hosts = [
            *names.get_values_for_type(x509.DNSName),
            *map(str, names.get_values_for_type(x509.IPAddress)),
        ]
        self.hosts = [host for host in hosts if "*" not in host]
        return context


class Own(Certificate):
    """It is made again each day, and when the machine's addresses change."""

    def __init__(self, authority: Authority, address: str, names: Sequence[str]) -> None:
        """`address` is the listening socket's. `names` are others by which it is reached."""
        self.authority, self._address, self._names = authority, address, names
        super().__init__()

    def _source(self) -> object:
        return datetime.now(UTC).date(), self._present_hosts()

    def _present_hosts(self) -> list[str]:
        """One name outside the authority's bounds would spoil the whole certificate, so any such is left out."""
        bound, machine = ip_address(self._address), socket.gethostname().lower()
        addresses = [ip_address(one) for one in _addresses()] if bound.is_unspecified else [bound]
        addresses = [one for one in addresses if one.version <= bound.version]
        addresses.sort(key=lambda one: (one.is_loopback, one.is_link_local, one.version))
        hosts = [
            *self._names,
            *map(str, addresses),
            machine,
            f"{machine.partition('.')[0]}.local",
            "localhost",
        ]
        return [host for host in dict.fromkeys(hosts) if may_name(host)]

    def _make(self) -> ssl.SSLContext:
        key, hosts = ec.generate_private_key(ec.SECP256R1()), self._present_hosts()
        # Python's ssl takes a key only from a file, so it goes there under a password that is never kept.
        password = secrets.token_hex(32).encode()
        with tempfile.NamedTemporaryFile() as file:
            file.write(self.authority.certify(key.public_key(), hosts, datetime.now(UTC)))
            file.write(
                key.private_bytes(
                    serialization.Encoding.PEM,
                    serialization.PrivateFormat.PKCS8,
                    serialization.BestAvailableEncryption(password),
                )
            )
            file.flush()
            context = _context(Path(file.name), Path(file.name), password)
        self.hosts = hosts
        return context


def _addresses() -> list[str]:
    """This machine's, with those of interfaces that have no link last."""
    links = psutil.net_if_stats()
    interfaces = sorted(
        psutil.net_if_addrs().items(), key=lambda one: not (one[0] in links and links[one[0]].isup)
    )
    return [
        entry.address.partition("%")[0]
        for _, entries in interfaces
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    ]


def _context(chain: Path, key: Path, password: bytes) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(chain, key, password)
    return context


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Malformed("unreadable", f"Cannot read {path}: {error.strerror}.") from None
