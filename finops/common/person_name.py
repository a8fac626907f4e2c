"""Finds a person's name in text, in any case and however a pod, a label, a link or a page joins its words.

Each word is replaced by a word of its own, which takes over its case, and what is between the words stays. So two texts
that differ still do afterwards, and two that differ only in case or in their signs still do only in that.
"""

import re
import secrets
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from finops.common.errors import ConfigError

PSEUDONYM = "erased"
"""Every pseudonym begins with this word."""
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_DISTINCTIVE = 7
"""A single word of this length is taken to mean the person even within a longer word."""
_LONGEST = 254

# JupyterHub writes a byte as -2e, a link as %2E, and a link to a folder that is itself encoded as %252E.
_ESCAPE = "(?:%25|[-_%])"
_BETWEEN = rf"(?:{_ESCAPE}(?:2[07bde]|40|5f)|\\u0040|\\u0027|_at_|&#39;|&#x27;|--|’|[-_.@+' ])?"
_BYTES = f"{_ESCAPE}[c-f][0-9a-f](?:{_ESCAPE}[89ab][0-9a-f])+"
_OF_KIND = {"a": "[a-z]", "0": "[0-9]", "é": rf"(?:[a-z][\u0300-\u036f]+|[^\x00-\x7f]|\\u[0-9a-f]{{4}}|{_BYTES})"}
_NO_LETTER_BEFORE = r"(?:(?<![^\W\d_])|(?<=[-_]2[bde])|(?<=[-_]5f)|(?<=%[0-9a-f]{2})|(?<=%252[bde])|(?<=\\[nrt]))"


def _plain(written: str) -> str:
    """Undoes the escapes of the letters that are not ASCII."""
    if written.isalnum() and written.isascii():
        return written
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), written)
    text = re.sub(
        _BYTES, lambda found: bytes.fromhex(re.sub(_ESCAPE, "", found[0])).decode(errors="replace"), text, flags=re.I
    )
    return unicodedata.normalize("NFC", text)


def _lower(word: str) -> str:
    """Keeps the length, which `lower` does not for a Turkish capital I."""
    return word.lower() if word.isascii() else "".join(letter.lower()[0] for letter in word)


def _spellings(letter: str) -> str:
    if letter.isascii():
        return letter
    forms = []
    for one in dict.fromkeys([letter, letter.upper() if len(letter.upper()) == 1 else letter]):
        escaped = "".join(f"{_ESCAPE}{byte:02x}" for byte in one.encode())
        forms += [one, unicodedata.normalize("NFD", one), rf"\\u{ord(one):04x}", escaped]
    return f"(?:{'|'.join(dict.fromkeys(forms))})"


def _edges(shape: Sequence[str]) -> tuple[str, str]:
    """Returns what must hold before and after a name, so that it is no part of another word or number."""
    # Chinese and Japanese put nothing between words.
    is_distinctive = len(shape) == 1 and (len(shape[0]) >= _DISTINCTIVE or set(shape[0]) == {"é"})
    before, after = ("", "") if is_distinctive else (_NO_LETTER_BEFORE, r"(?![^\W\d_])")
    return r"(?<!\d)" if shape[0][0] == "0" else before, r"(?!\d)" if shape[-1][-1] == "0" else after


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    """These are in lower case."""

    @classmethod
    def typed(cls, text: str) -> "Name":
        """Refuses a text that cannot be told from other things."""
        words = tuple(re.findall(r"[^-_.@+'’\s]+", _lower(unicodedata.normalize("NFC", text))))
        letters = "".join(words)
        if len(text) > _LONGEST:
            problem = f"is longer than {_LONGEST} characters. Give one name or address"
        elif odd := [one for one in letters if unicodedata.category(one)[0] not in "LMN"]:
            problem = f"has the sign {odd[0]!r}. Give one name or address alone, without a prefix or a wildcard"
        elif len(letters.encode()) < 3:
            problem = "is too short to be told from other names. Give at least three letters"
        elif re.fullmatch(r"[\da-f]+|\d+t\d+z?|\d+w\d+", letters):
            problem = "could be part of a number, a date or a checksum. Give a longer text in which the name stands"
        elif any(word.startswith(PSEUDONYM) or word == "masked" for word in words):
            problem = "is a pseudonym already. Give the name or the address behind it"
        else:
            return cls(words)
        raise ConfigError(f"The text {problem}.")

    @property
    def shape(self) -> tuple[str, ...]:
        """This has `a` for each letter of ASCII, `0` for each digit and `é` for anything else."""
        return tuple(re.sub("[^a0]", "é", re.sub("[0-9]", "0", re.sub("[a-z]", "a", word))) for word in self.words)

    @property
    def anywhere(self) -> str:
        """This pattern also matches within longer words. Python, DuckDB and PostgreSQL read it alike."""
        return _BETWEEN.join(f"({''.join(map(_spellings, word))})" for word in self.words)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        before, after = _edges(self.shape)
        return re.compile(before + self.anywhere + after, re.I)

    def new_pseudonym(self) -> list[str]:
        """No word is shorter than the one that it stands for, so that it can take over the case of each letter."""
        first, *others = ("".join(secrets.choice(_CONSONANTS) for _ in word.ljust(6)) for word in self.words)
        return [PSEUDONYM + first, *others]


def names_of_shape(shape: Sequence[str], text: str) -> Iterator[Name]:
    """Yields all that could be a name of that shape."""
    before, after = _edges(shape)
    words = _BETWEEN.join(f"({''.join(_OF_KIND[kind] for kind in word)})" for word in shape)
    for found in {one.groups() for one in re.finditer(f"{before}(?={words}{after})", text, re.I)}:
        yield Name(tuple(_lower(_plain(word)) for word in found))


@dataclass(frozen=True)
class Eraser:
    """Replaces names, and the masks of addresses."""

    pseudonyms: Mapping[Name, Sequence[str]]
    masks: Mapping[str, str] = field(default_factory=dict)
    """This has the digits of each mask, and those that replace them."""

    @cached_property
    def anywhere(self) -> str:
        """A text that this pattern does not match stays as it is."""
        return "(?i)" + "|".join([*(name.anywhere for name in self.pseudonyms), *map("masked-{}".format, self.masks)])

    def __call__(self, text: str) -> str:
        if not re.search(self.anywhere, text):
            return text
        for name, pseudonym in self.pseudonyms.items():
            text = _replaced(text, name, pseudonym)
        for old, new in self.masks.items():
            text = text.replace(f"masked-{old}", f"masked-{new}")
        return text

    def changes(self, text: str) -> bool:
        return self(text) != text


def _replaced(text: str, name: Name, pseudonym: Sequence[str]) -> str:
    parts, end = [], 0
    for found in name.pattern.finditer(text):
        for number, word in enumerate(pseudonym, 1):
            letters = zip_longest(word, _plain(found[number])[: len(word)], fillvalue="")
            parts += [text[end : found.start(number)], *(new.upper() if old.isupper() else new for new, old in letters)]
            end = found.end(number)
    return "".join([*parts, text[end:]])
