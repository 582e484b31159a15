"""The rules alone: no socket is opened here."""

import pytest

from webclassify.crawling.network.addresses import AddressRules
from webclassify.errors import UserError

PUBLIC = "93.184.215.14"


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.7.7", "100.64.0.1", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "::ffff:127.0.0.1", "64:ff9b::a01:203", "2002:a01:203::", "::127.0.0.1"),
        *("127.1", "2130706433", "0x7f.0.0.1"),
    ],
)
def test_public_seed_opens_no_private_address_in_any_spelling(address):
    rules = AddressRules()
    rules.trust([PUBLIC])

    assert rules.allows(PUBLIC)
    assert not rules.allows(address)


def test_private_seed_opens_its_own_network_and_no_other():
    rules = AddressRules()
    rules.trust(["192.168.1.10"])

    assert [rules.allows(address) for address in ("192.168.7.7", "10.0.0.1", "127.0.0.1")] == [True, False, False]


def test_seed_with_a_public_and_a_private_answer_opens_nothing():
    rules = AddressRules()
    rules.trust([PUBLIC, "127.0.0.1"])

    assert not rules.allows("127.0.0.1")


def test_mistyped_network_is_named():
    with pytest.raises(UserError, match="intranet"):
        AddressRules(["intranet"])
