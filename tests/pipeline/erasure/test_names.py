"""Which texts have a name, and what becomes of them."""

import pytest

from finops.common.person_name import Eraser, Name
from finops.store.erased.fetches import ErasedNames
from finops.store.masks import Erased, Masks

PSEUDONYM = ["erasedxxxxxx", "yyyyyy"]


@pytest.mark.parametrize(
    ("typed", "text", "expected"),
    [
        ("ann", "ann-0 Ann2 x_ANN a%2Fann", "erasedxxxxxx-0 Erasedxxxxxx2 x_ERAsedxxxxxx a%2Ferasedxxxxxx"),
        ("ann", "joanna planning annotate", None),
        ("u123", "u123 u1234", "erasedxxxxxx u1234"),
        ("kowalski", "mkowalski", "merasedxxxxxx"),
        ("Jo Lee", "jo.lee Jo_Lee jolee", "erasedxxxxxx.yyyyyy Erasedxxxxxx_Yyyyyy erasedxxxxxxyyyyyy"),
        (
            "jo.lee",
            "jo-2elee jo%20lee jo%2520lee",
            "erasedxxxxxx-2eyyyyyy erasedxxxxxx%20yyyyyy erasedxxxxxx%2520yyyyyy",
        ),
        ("jo.lee", "jo,lee jo.leeds mojo.lee", None),
        ("O'Neil", "O&#39;Neil", "Erasedxxxxxx&#39;Yyyyyy"),
        ("José", "josé jose\u0301 jos\\u00e9 jos%C3%A9 jos-c3-a9", " ".join(["erasedxxxxxx"] * 5)),
        ("José", "JOSÉ jose", "ERASedxxxxxx jose"),
        ("张伟", "用户张伟的", "用户erasedxxxxxx的"),
    ],
)
def test_a_fetch_recognises_from_the_digest_what_the_erasure_replaced(typed, text, expected):
    name, masks = Name.typed(typed), Masks("key")
    pseudonym = PSEUDONYM[: len(name.words)]
    masks.erased = {masks.digest_of(name): Erased(list(name.shape), pseudonym)}
    assert Eraser({name: pseudonym})(text) == (expected or text)
    words = [(ErasedNames(masks).eraser_for(word) or str)(word) for word in text.split()]
    assert " ".join(words) == (expected or text)
