"""An installation's own certificate authority, which can vouch only for private names and addresses.

It is a function of a secret, so every node and every restored backup has the same one, and nothing is stored.
Machines trust it for good. So each constant and field that goes into its certificate must stay as it is.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# Whoever stole the secret could otherwise pose as any bank to each machine that trusts the authority.
_DOMAINS = ("localhost", "local", "internal", "lan", "home.arpa")
_NETWORKS = [
    ip_network(network)
    for network in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16", "127.0.0.0/8"),
        *("192.0.2.0/24", "198.18.0.0/15", "fc00::/7", "::1/128"),
    )
]
_FROM, _UNTIL = datetime(2020, 1, 1, tzinfo=UTC), datetime(2120, 1, 1, tzinfo=UTC)
_LEEWAY = timedelta(days=180)
"""A server's certificate is good for this long on either side of its making, since a terminal's clock may be out."""


def may_name(host: str) -> bool:
    try:
        return any(ip_address(host) in network for network in _NETWORKS)
    except ValueError:
        is_a_name = host.isascii() and all(label.replace("-", "").isalnum() for label in host.split("."))
        return is_a_name and any(f".{host}".endswith(f".{domain}") for domain in _DOMAINS)


class Authority:
    def __init__(self, secret: bytes) -> None:
        # Any number of 255 bits but 0 is a key on this curve.
        self._key = ec.derive_private_key(int.from_bytes(secret[:32]) // 2 + 1, ec.SECP256R1())
        identifier = x509.SubjectKeyIdentifier.from_public_key(self._key.public_key())
        self.name = f"Fairhall authority {identifier.digest.hex()[:8]}"
        subject = _subject(self.name)
        permitted = [*map(x509.DNSName, _DOMAINS), *map(x509.IPAddress, _NETWORKS)]
        self._certificate = (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(subject)
            .public_key(self._key.public_key())
            .serial_number(1)
            .not_valid_before(_FROM)
            .not_valid_after(_UNTIL)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(_usage(signs_certificates=True), critical=True)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(x509.NameConstraints(permitted, None), critical=True)
            .add_extension(identifier, critical=False)
            .sign(self._key, hashes.SHA256(), ecdsa_deterministic=True)
        )
        self.pem = self._certificate.public_bytes(serialization.Encoding.PEM)
        self.fingerprint = self._certificate.fingerprint(hashes.SHA256()).hex(" ", 4)

    def certify(self, key: ec.EllipticCurvePublicKey, hosts: Sequence[str], now: datetime) -> bytes:
        """A server's certificate and then the authority's, as PEM."""
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        certificate = (
            x509.CertificateBuilder()
            .subject_name(_subject("Fairhall server"))
            .issuer_name(self._certificate.subject)
            .public_key(key)
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _LEEWAY)
            .not_valid_after(now + _LEEWAY)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(_usage(signs_certificates=False), critical=True)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(x509.SubjectAlternativeName(map(_general_name, hosts)), critical=False)
            .add_extension(issuer, critical=False)
            .sign(self._key, hashes.SHA256())
        )
        return certificate.public_bytes(serialization.Encoding.PEM) + self.pem


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _usage(*, signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=not signs_certificates,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
