import re

import pytest

from fairhall._internal.draws.drbg import HmacDrbg
from tests.support.files import outside


def test_the_generator_passes_the_nist_vectors():
    vectors = outside("HMAC_DRBG_SHA256_no_reseed.rsp").read_text().split("COUNT = ")[1:]
    assert len(vectors) == 240
    for vector in vectors:
        fields = re.findall(r"^\w+ = ?([0-9a-f]*)\s*?$", vector, re.MULTILINE)
        entropy, nonce, personalization, first, second, returned = map(bytes.fromhex, fields)
        drbg = HmacDrbg(entropy, nonce, personalization)
        drbg.generate(128, first)
        assert drbg.generate(128, second) == returned


def test_a_short_seed_is_refused():
    with pytest.raises(ValueError, match="32 bytes"):
        HmacDrbg(bytes(31))
