"""Finds the currency of a typed amount. A sign that several currencies share is never guessed.

The table of signs is our own, because CLDR gives C$ to Nicaragua alone, and takes K and M for currencies. Parsers
of prices guess: price-parser reads 0.125 as 125, and drops a minus sign.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

_KRONER = "DKK ISK NOK SEK"
_CURRENCIES_BY_SIGN = {
    "$": "USD ARS AUD BBD BMD BND BRL BSD BZD CAD CLP COP CUP DOP FJD GYD HKD JMD KYD LRD MOP MXN NAD NIO NZD SBD SGD "
    "SRD TTD TWD UYU XCD",
    "£": "GBP EGP FKP GIP LBP SDG SHP SSP SYP",
    "¥": "CNY JPY",
    "￥": "CNY JPY",
    "kr": _KRONER,
    "kr.": _KRONER,
    "rs": "INR LKR MUR NPR PKR SCR",
    "rs.": "INR LKR MUR NPR PKR SCR",
    "fr.": "CHF XAF XOF XPF",
    "c$": "CAD NIO",
    "€": "EUR",
    "₹": "INR",
    "₩": "KRW",
    "₪": "ILS",
    "₺": "TRY",
    "₴": "UAH",
    "₽": "RUB",
    "₫": "VND",
    "฿": "THB",
    "zł": "PLN",
    "kč": "CZK",
    "円": "JPY",
    "us$": "USD",
    "ca$": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nz$": "NZD",
    "hk$": "HKD",
    "s$": "SGD",
    "nt$": "TWD",
    "mx$": "MXN",
    "r$": "BRL",
}
_SIGNS = {sign: codes.split() for sign, codes in _CURRENCIES_BY_SIGN.items()}
_USUAL_MEANING = {"$": "USD", "£": "GBP", "c$": "CAD"}
"""A shared sign means this in a workspace whose own currency does not use it."""

SIGN = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
MARK = rf"[A-Za-z]{{3}}|{SIGN}"
_AMOUNT = re.compile(rf"({MARK})?\s*({SIGN})?\s*(.*?\d\.?)\s*({SIGN})?\s*({MARK})?", re.IGNORECASE)


def meanings(mark: str) -> list[str]:
    """Returns the currencies that a code or a sign can stand for."""
    if mark.lower() not in _SIGNS and not re.fullmatch("[A-Za-z]{3}", mark):
        raise ValueError(f"'{mark}' is not a currency. Use a three-letter code such as EUR")
    return _SIGNS.get(mark.lower(), [mark.upper()])


@dataclass(frozen=True)
class Currencies:
    """A workspace has its own currency, and rates for others. Without any, $ is USD and £ is GBP."""

    own: str = ""
    rated: Collection[str] = ()

    def code(self, *marks: str) -> str:
        """Returns the one currency that all the codes and signs of an amount stand for."""
        fitting = [code for code in meanings(marks[0]) if all(code in meanings(mark) for mark in marks)]
        if not fitting:
            raise ValueError(f"{' and '.join(marks)} are different currencies. Remove one")
        if len(fitting) == 1:
            return fitting[0]
        sign, rated = marks[0], [code for code in fitting if code in self.rated]
        abroad = _USUAL_MEANING.get(sign.lower())
        if self.own in fitting:
            if abroad in rated and abroad != self.own:
                raise ValueError(
                    f"{sign} could be {self.own} or {abroad}, as exchange_rates has {abroad}. "
                    "Write the currency's code in its place"
                )
            return self.own
        if abroad and rated in ([], [abroad]):
            return abroad
        choices = list(dict.fromkeys([*([abroad] if abroad else []), *rated]))
        choices = choices if len(choices) > 1 else fitting
        raise ValueError(f"{sign} could be {' or '.join(choices)}. Write the currency's code in its place")


def split_marks(text: str) -> tuple[str, list[str]]:
    """Splits '$140000 CAD' into its number and its marks, which are its signs and codes."""
    match = _AMOUNT.fullmatch(text.strip())
    if not match:
        raise ValueError(f"'{text}' is not an amount. Write it as 9000 or 9000 USD")
    return match[3], [mark for mark in match.group(1, 2, 4, 5) if mark]
