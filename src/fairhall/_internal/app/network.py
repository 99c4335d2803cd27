"""How other machines reach this node: with which certificate, at which address, and through which proxy."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from fairhall._internal import listening
from fairhall._internal.listening import certificates, entrance
from fairhall._internal.listening.authority import Authority, may_name
from fairhall._internal.refusals import Malformed
from fairhall._internal.settings import Settings
from fairhall._internal.store.database import Store

_THIS_MACHINE = (ip_network("127.0.0.1"), ip_network("::1"))


@dataclass(frozen=True)
class Https:
    settings: Settings
    certificate: certificates.Certificate
    port: int

    @property
    def authority(self) -> Authority | None:
        return self.certificate.authority if isinstance(self.certificate, certificates.Own) else None

    @property
    def to_trust(self) -> Authority | None:
        """Behind a proxy, screens see the proxy's certificate and have no need of the authority."""
        return None if self.settings.proxy else self.authority

    @property
    def url(self) -> str:
        """The address to give to other machines."""
        public = self.settings.public_url or ""
        if public.startswith("https:") and (not self.to_trust or may_name(_host_of(public))):
            return public
        return listening.url_for("https", next(iter(self.certificate.hosts), socket.gethostname()), self.port)


def check(settings: Settings, listener: socket.socket) -> None:
    """Refuse a mistake before anything has been made."""
    address = listener.getsockname()[0]
    if settings.tls_certificate:
        certificates.Given(settings.tls_certificate, settings.tls_key)
    elif settings.tls_key:
        raise Malformed("bad-setting", "--tls-key needs --tls-certificate.")
    elif not (settings.proxy or ip_address(address).is_unspecified or may_name(address)):
        raise Malformed(
            "certificate-needed",
            f"{address} is a public address, and the installation's own authority vouches only for private ones. "
            "Give --tls-certificate and --tls-key, or name the proxy in front with --proxy.",
        )


def is_https(settings: Settings, listener: socket.socket) -> bool:
    return settings.tls_certificate is not None or not listening.is_on_loopback(listener)


def https(store: Store, listener: socket.socket) -> Https | None:
    settings, (address, port) = store.settings, listener.getsockname()[:2]
    if not is_https(settings, listener):
        return None
    if settings.tls_certificate:
        return Https(settings, certificates.Given(settings.tls_certificate, settings.tls_key), port)
    authority = Authority(store.keys.digest("tls-authority", str(settings.tls_authority)))
    names = [_host_of(settings.public_url)] if settings.public_url else []
    if settings.host != address:
        names.append(settings.host.lower())
    return Https(settings, certificates.Own(authority, address, names), port)


def forwarders(settings: Settings) -> list[str]:
    """Those whose X-Forwarded-For is believed."""
    return [str(network) for network in entrance.with_mapped([*_THIS_MACHINE, *settings.proxy])]


def _host_of(url: str) -> str:
    return urlsplit(url).hostname or ""
