"""Membership tests for Yang and Piantadosi's (2022) languages, written from names and samples."""

import math
import re
from collections.abc import Callable

Test = Callable[[str], bool]


def like(pattern: str, lengths: Callable[..., bool] = lambda *_: True) -> Test:
    """The string matches the pattern, and the lengths of its groups pass the test."""

    def test(string: str) -> bool:
        found = re.fullmatch(pattern, string)
        return found is not None and lengths(*(len(group or "") for group in found.groups()))

    return test


def same(*lengths: int) -> bool:
    return len(set(lengths)) == 1


def is_square(number: int) -> bool:
    return math.isqrt(number) ** 2 == number


def halves(change: Callable[[str], str]) -> Test:
    def test(string: str) -> bool:
        first = string[: len(string) // 2]
        return like("[ab]+")(string) and string == first + change(first)

    return test


def inverted(string: str) -> str:
    return string.translate(str.maketrans("ab", "ba"))


def is_balanced(string: str) -> bool:
    rest = string
    while "()" in rest:
        rest = rest.replace("()", "")
    return bool(string) and not rest


def counts(pattern: str, test: Callable[..., bool]) -> Test:
    return lambda string: like(pattern)(string) and test(*map(string.count, "abc"))


def repeats_its_length(string: str) -> bool:
    length = math.isqrt(len(string))
    return like("[ab]+")(string) and string == string[:length] * length


def counts_up(string: str) -> bool:
    return bool(string) and string == "".join("a" + "b" * (n + 1) for n in range(string.count("a")))


TESTS: dict[str, Test] = {
    "An": like("a+"),
    "AB": like("[ab]+"),
    "ABn": like("(ab)+"),
    "AnBm": like("a+b+"),
    "GoldenMean": like("(?!.*aa)[ab]+"),
    "Even": like("(b|aa)+"),
    "ApBAp": like("a+ba+"),
    "AsBAsp": like(r"a*(ba*)\1*"),
    "ApBApp": like(r"a+(ba+)\1*"),
    "ABaaaAB": like("[ab]+aaa[ab]+"),
    "CountA2": counts("[ab]+", lambda a, *_: a > 1),
    "CountAEven": counts("[ab]+", lambda a, *_: a % 2 == 0),
    "aABb": like("a[ab]+b"),
    "AnBn": like("(a+)(b+)", same),
    "Dyck": is_balanced,
    "AnB2n": like("(a+)(b+)", lambda a, b: b == 2 * a),
    "AnCBn": like("(a+)c(b+)", same),
    "AnABn": like("(a+)((?:ab)+)", lambda a, ab: ab == 2 * a),
    "ABnABAn": like("((?:ab)+)((?:aba)+)", lambda ab, aba: 3 * ab == 2 * aba),
    "AnBmCn": like("(a+)b+(c+)", same),
    "AnBmA2n": like("(a+)b+(a+)", lambda first, last: last == 2 * first),
    "AnBnC2n": like("(a+)(b+)(c+)", lambda a, b, c: 2 * a == 2 * b == c),
    "ABAnBn": lambda string: any(
        like("[ab]+")(string[:at]) and TESTS["AnBn"](string[at:]) for at in range(len(string))
    ),
    "AnBmCm": like("a+(b+)(c+)", same),
    "AnBmCnpm": like("(a+)(b+)(c+)", lambda a, b, c: c == a + b),
    "AnBmCnm": like("(a+)(b+)(c+)", lambda a, b, c: c == a * b),
    "AnBk": like("(a+)(b+)", lambda a, b: b > a),
    "AnBmCmAn": like("(a+)(b+)(c+)(a+)", lambda a, b, c, last: a == last and b == c),
    "AnB2nC3n": like("(a+)(b+)(c+)", lambda a, b, c: b == 2 * a and c == 3 * a),
    "AnBnp1Cnp2": like("(a+)b(b+)cc(c+)", same),
    "AnUBn": like("a+|b+"),
    "AnUAnBn": like("(a+)(b*)", lambda a, b: b in (0, a)),
    "ABnUBAn": like("(ab)+|(ba)+"),
    "XX": like(r"([ab]+)\1"),
    "XXX": like(r"([ab]+)\1\1"),
    "XY": like("(?!aa$|bb$)[ab]{2,}"),
    "XXR": halves(lambda half: half[::-1]),
    "XXI": halves(inverted),
    "XXRI": halves(lambda half: inverted(half[::-1])),
    "Unequal": counts("[ab]+", lambda a, b, _: a != b),
    "Bach2": counts("[ab]+", lambda a, b, _: a == b),
    "Bach3": counts("[abc]+", same),
    "WeW": repeats_its_length,
    "An2": like("(a+)", is_square),
    "AnBmCnDm": like("(a+)(b+)(c+)(d+)", lambda a, b, c, d: a == c and b == d),
    "AnBmAnBm": like(r"(a+b+)\1"),
    "AnBmAnBmCCC": like(r"(a+b+)\1ccc"),
    "AnBnCn": like("(a+)(b+)(c+)", same),
    "AnBnCnDn": like("(a+)(b+)(c+)(d+)", same),
    "AnBnCnDnEn": like("(a+)(b+)(c+)(d+)(e+)", same),
    "A2en": like("(a+)", lambda a: a.bit_count() == 1),
    "ABnen": like("((?:ab)+)", lambda ab: is_square(ab // 2)),
    "Count": counts_up,
    "Braine66": like(
        "f(rg|bd|k|n)(G[lmy][wse])?|G[lmy][wse](f(rg|bd|k|n))?",
    ),
    "ABA": like(r"([gGtTnNlL])[gGtTnNlL]\1"),
    "ABB": like(r"[gGtTnNlL]([gGtTnNlL])\1"),
    "Saffran": like("(glb|PDT|tpr|Bdk)+"),
    "Elman": like("(baa|dii|guuu)+"),
    "ReederNewportAslin": like("[qQ]?[aAs][xXc][bBn][rR]?"),
    "Reber": like("(TP*TX|VX)(X|VPX)*VP?S|TP*TS|VV(PX(X|VPX)*V)?P?S"),
}
