import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.fernet import Fernet

from webclassify.store.sealing import SealError, seal, unseal


@pytest.mark.parametrize("text", ["", "sid=口令", "not UTF-8: \udcff"])
def test_what_is_sealed_comes_back(text):
    assert unseal(seal(text)) == text


def test_first_secret_makes_a_key_for_its_owner_alone(key_file):
    assert "s3cret" not in seal("s3cret")

    assert list(key_file.parent.iterdir()) == [key_file]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (key_file, key_file.parent)] == [0o600, 0o700]


def test_those_who_start_together_get_one_key(key_file):
    together = threading.Barrier(8)

    def first_use(number):
        together.wait()
        return seal(str(number))

    with ThreadPoolExecutor(8) as pool:
        assert [unseal(sealed) for sealed in list(pool.map(first_use, range(8)))] == list("01234567")


def test_reading_without_the_key_names_its_place_and_makes_none(key_file):
    sealed = seal("s3cret")
    key_file.unlink()

    with pytest.raises(SealError, match=str(key_file)):
        unseal(sealed)
    assert not key_file.exists()


def test_key_in_the_environment_takes_the_place_of_the_file(key_file, monkeypatch):
    sealed, key = seal("s3cret"), key_file.read_text()
    monkeypatch.setenv("WEBCLASSIFY_KEY", Fernet.generate_key().decode())
    with pytest.raises(SealError, match="WEBCLASSIFY_KEY"):
        unseal(sealed)

    key_file.unlink()
    monkeypatch.setenv("WEBCLASSIFY_KEY", key)

    assert (unseal(sealed), unseal(seal("more")), key_file.exists()) == ("s3cret", "more", False)


def test_key_that_is_found_again_can_stand_beside_the_new_one(key_file):
    earlier, lost = seal("earlier"), key_file.read_text()
    key_file.unlink()
    later = seal("later")

    key_file.write_text(key_file.read_text() + lost)

    assert (unseal(earlier), unseal(later)) == ("earlier", "later")


@pytest.mark.parametrize("content", [b"", b"half a k", b"\xff\xfe"])
def test_damaged_key_is_named_and_never_replaced(key_file, content):
    key_file.parent.mkdir(parents=True)
    key_file.write_bytes(content)

    with pytest.raises(SealError, match="does not hold a key"):
        seal("s3cret")
    assert key_file.read_bytes() == content


def test_folder_that_cannot_hold_a_key_is_named_with_the_remedy(key_file):
    key_file.parent.parent.joinpath("webclassify").write_text("a file")

    with pytest.raises(SealError, match=r"Cannot make the key.*WEBCLASSIFY_KEY"):
        seal("s3cret")


@pytest.mark.parametrize("text", ["", "plain", "口令"])
def test_text_that_was_never_sealed_is_refused(text):
    seal("")

    with pytest.raises(SealError):
        unseal(text)
