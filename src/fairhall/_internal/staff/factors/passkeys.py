"""WebAuthn's two ceremonies, as the `webauthn` library does them. A passkey belongs to the host that it was made on."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

import webauthn
from webauthn import helpers
from webauthn.helpers.exceptions import WebAuthnException
from webauthn.helpers.structs import PublicKeyCredentialDescriptor

from fairhall._internal.staff.members import Staff

Json = dict[str, Any]

SECONDS = 300

# The library reads parts of a credential without checking their types.
_NOT_VALID = (WebAuthnException, ValueError, TypeError, LookupError, AttributeError)


def creation_options(member: Staff, host: str, challenge: bytes, existing: Iterable[bytes]) -> Json:
    return helpers.options_to_json_dict(
        webauthn.generate_registration_options(
            rp_id=host,
            rp_name="Fairhall",
            user_name=member.username,
            user_display_name=member.name,
            challenge=challenge,
            timeout=SECONDS * 1000,
            exclude_credentials=[PublicKeyCredentialDescriptor(one) for one in existing],
        )
    )


def request_options(host: str, challenge: bytes, credential_ids: Iterable[bytes]) -> Json:
    return helpers.options_to_json_dict(
        webauthn.generate_authentication_options(
            rp_id=host,
            challenge=challenge,
            timeout=SECONDS * 1000,
            allow_credentials=[PublicKeyCredentialDescriptor(one) for one in credential_ids],
        )
    )


def created(credential: Json, host: str, challenge: bytes) -> tuple[bytes, bytes, int] | None:
    """The new passkey's id, public key and count of signatures, or None if it is not a valid answer."""
    try:
        parsed = helpers.parse_registration_credential_json(credential)
        made = webauthn.verify_registration_response(
            credential=parsed,
            expected_challenge=challenge,
            expected_rp_id=host,
            expected_origin=_own_origins(parsed.response.client_data_json, host),
        )
    except _NOT_VALID:
        return None
    return made.credential_id, made.credential_public_key, made.sign_count


def signed(credential: Json, host: str, challenge: bytes, public_key: bytes, count: int) -> int | None:
    """The new count of signatures, or None unless this key signed this challenge on this host."""
    try:
        parsed = helpers.parse_authentication_credential_json(credential)
        return webauthn.verify_authentication_response(
            credential=parsed,
            expected_challenge=challenge,
            expected_rp_id=host,
            expected_origin=_own_origins(parsed.response.client_data_json, host),
            credential_public_key=public_key,
            credential_current_sign_count=count,
        ).new_sign_count
    except _NOT_VALID:
        return None


def _own_origins(client_data: bytes, host: str) -> list[str]:
    """The page's origin, if it is on this host. Any port will do, since a node behind a proxy does not know its own."""
    origin = helpers.parse_client_data_json(client_data).origin
    return [origin] if urlsplit(origin).hostname == host else []
