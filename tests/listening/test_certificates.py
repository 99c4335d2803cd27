import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from fairhall._internal.listening import certificates
from fairhall._internal.listening.authority import Authority
from fairhall._internal.listening.certificates import Given, Own
from fairhall._internal.refusals import Malformed
from fairhall._internal.store.secrets.keys import Keys
from tests.support.servers.certificates import certify, signed
from tests.support.servers.https import trusting

AUTHORITY = Authority(bytes(range(32)))


@pytest.fixture(autouse=True)
def looking_each_time(monkeypatch):
    monkeypatch.setattr(certificates, "_LOOK_SECONDS", 0)


def shown(context, host, trusted=None):
    """The certificate that a client accepts for this host, in a handshake that is made in memory."""
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = trusting(trusted or AUTHORITY.pem.decode()).wrap_bio(back, there, server_hostname=host)
    server = context.wrap_bio(there, back, server_side=True)
    for side in (client, server, client):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    return x509.load_der_x509_certificate(client.getpeercert(binary_form=True))


def test_the_authority_of_a_key_file_never_changes():
    """Terminals trust this very certificate, so a release that made another would stop every hall."""
    for keys in (Keys(bytes(32)), Keys(bytes(32), bytes(range(32)))):
        assert (
            Authority(keys.digest("tls-authority", "1")).fingerprint
            == "e285c756 aca0d55b 4f7668de 165cb3ed 5a9cd68f 76ae445a 6efe2d37 edd281e2"
        )


@pytest.mark.parametrize(
    "host", ["bank.example.org", "local.example.org", "notlocal", "203.0.113.9", "2001:db8::1"]
)
def test_the_authority_cannot_vouch_for_a_public_name_or_address(host, tmp_path):
    with pytest.raises(ssl.SSLCertVerificationError, match="permitted subtree violation"):
        shown(Given(signed(tmp_path, AUTHORITY, [host]), None).context(), host)


def test_it_covers_the_private_addresses_and_names_and_follows_a_change_of_address(monkeypatch):
    addresses = ["127.0.0.1", "203.0.113.9", "fd00::7", "169.254.3.3", "192.168.1.20"]
    monkeypatch.setattr(certificates, "_addresses", lambda: addresses)
    monkeypatch.setattr(certificates.socket, "gethostname", lambda: "Back-Room")
    own = Own(AUTHORITY, "0.0.0.0", ["play.example.org"])
    assert own.hosts == ["192.168.1.20", "169.254.3.3", "127.0.0.1", "back-room.local", "localhost"]
    assert len({shown(own.context(), host) for host in own.hosts}) == 1
    assert shown(Own(AUTHORITY, "::", []).context(), "fd00::7")
    assert Own(AUTHORITY, "10.0.0.4", ["hall.lan"]).hosts[:2] == ["hall.lan", "10.0.0.4"]

    addresses[-1] = "10.1.1.9"
    assert shown(own.context(), "10.1.1.9") and own.hosts[0] == "10.1.1.9"
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        shown(own.context(), "192.168.1.20")


def test_a_server_that_has_run_for_years_still_has_a_good_certificate(monkeypatch):
    class LongAgo(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) - timedelta(days=800)

    with monkeypatch.context() as earlier:
        earlier.setattr(certificates, "datetime", LongAgo)
        own = Own(AUTHORITY, "10.0.0.4", [])
        with pytest.raises(ssl.SSLCertVerificationError, match="expired"):
            shown(own.context(), "10.0.0.4")
    assert shown(own.context(), "10.0.0.4")


def test_the_operators_renewal_is_taken_up_and_a_half_written_one_is_not(tmp_path, caplog):
    given = Given(file := signed(tmp_path, AUTHORITY, ["hall.lan"]), None)
    first = shown(given.context(), "hall.lan")
    file.write_text("")
    assert [shown(given.context(), "hall.lan") for _ in range(2)] == [first, first]
    assert caplog.text.count(f"{file} holds no certificate") == 1
    signed(tmp_path, AUTHORITY, ["hall.lan"])
    assert shown(given.context(), "hall.lan") != first


def test_a_certificate_that_could_not_work_is_refused_by_name(tmp_path):
    certify(tmp_path)
    good, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    old = signed(tmp_path, AUTHORITY, ["hall.lan"], datetime.now(UTC) - timedelta(days=400))
    for files, cause in (
        ((tmp_path / "absent", key), f"Cannot read {tmp_path}/absent"),
        ((key, good), f"{key} holds no certificate"),
        ((good, None), f"{good} does not hold the private key"),
        ((good, old), f"{old} does not hold the private key"),
        ((old, None), f"{old} expired on"),
    ):
        with pytest.raises(Malformed, match=cause):
            Given(*files)
