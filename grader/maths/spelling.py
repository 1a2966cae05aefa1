"""Brings the many ways of typing a formula to one spelling, with a space between all tokens."""

import re
import unicodedata
from collections.abc import Collection

from grader.text import listing, one_line

MAX_LENGTH = 500
FUNCTIONS = "ln log log2 log10 exp sqrt cbrt abs sin cos tan asin acos atan sinh cosh tanh".split()
CONSTANTS = ["e", "pi"]
NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"

_TOO_LONG = f"Written out, it is longer than {MAX_LENGTH} characters."
_SIGNS = str.maketrans(
    {"√": " sqrt ", "∛": " cbrt ", "π": " pi ", "[": "(", "]": ")", "{": "(", "}": ")"}
    | dict.fromkeys("−–—", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("$`", "")
)
_REWRITES = [
    (r"\\[()\[\],;! ]|\\left|\\right|\b(?:math|np|numpy)\.", " "),
    (r"\\cdot|\\times|(?<=\d)\s*x\s*(?=10\s*\^)", "*"),
    (r"\\[dt]?frac\s*(\d)\s*(\d)", r"(\1/\2)"),
    (r"\\[dt]?frac", " \0 "),
    (r"\\", " "),
    (r"\*\*", "^"),
    (r"(?i)percent|per cent", "%"),
    (r"(?i)arc(?=sin|cos|tan)", "a"),
    (r"(?i)log_?\{?(2|10)\}?(?=\s*\(|\s+[\w.])", "\1\\1 "),  # a base; a bare `log2` is the logarithm of 2
    (r"\|([^|]+)\|", r" abs(\1) "),
]
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθκμνξρστφχψω"} | {"λ": "lambda"}


class Unreadable(ValueError):
    """The message tells the typist what to change."""


def tokens(text: str, variables: Collection[str]) -> list[str]:
    # Superscripts and ½ first: normalising would run them into the digits beside them.
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻ⁿˣ]+", lambda match: f"^({match[0]})", text)
    text = re.sub(r"(\d*)([¼-¾⅐-⅞])", lambda match: f"({match[1]}+{match[2]})" if match[1] else f"({match[2]})", text)
    text = unicodedata.normalize("NFKC", text)
    if len(text) > 2 * MAX_LENGTH:
        raise Unreadable(_TOO_LONG)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"\d[\d.]*(?:,\d[\d.]*)+", _commas, text.translate(_SIGNS))
    names = _spellings(variables)
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found: list[str] = []
    for word in re.findall(rf"\x01\d+|{NUMBER}|(?>(?i:{known}))++(?![^\W\d])|[^\W\d]+|\S", text):
        if word[0] == "\1":
            found.append(f"log{word[1:]}")
        elif re.fullmatch(NUMBER, word):
            if found and re.fullmatch(NUMBER, found[-1]) and found[-2:-1] != ["^"]:
                raise Unreadable(f"`{found[-1]} {word}` is two numbers in a row. Put a sign between them.")
            found.append(word)
        elif word in "+-*/^()%\0":
            found.append(word)
        elif "".join(parts := re.findall(known, word, re.IGNORECASE)) == word:
            found += [names.get(part) or names.get(part.casefold(), part) for part in parts]
        else:
            allowed = f" The variables are {listing(list(variables), 8)}." if variables else ""
            raise Unreadable(f"`{one_line(word, 30)}` is not a number, a sign or a known name.{allowed}")
    if len(found) > MAX_LENGTH:
        raise Unreadable(_TOO_LONG)
    return found


def _commas(match: re.Match[str]) -> str:
    text = match[0]
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise Unreadable(f"`{text}` could be {text.replace(',', '')} or {text.replace(',', '.')}. Type one of those.")
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d*)?", text) and not text.startswith("0"):
        return text.replace(",", "")
    if re.fullmatch(r"\d+,\d+", text):
        return text.replace(",", ".")
    raise Unreadable(f"`{one_line(text, 30)}` is not one number. Use a point for decimals, and no other separator.")


def _spellings(variables: Collection[str]) -> dict[str, str]:
    """Each way to type a name: `eps` may also be `EPS`, `epsilon` or `ε`."""
    names = {name: name for name in (*FUNCTIONS, *CONSTANTS) if name.isalpha()}
    for variable in variables:
        names[variable.casefold()] = variable
        for letter, word in _GREEK.items():
            if variable in (word, letter) or (len(variable) > 2 and word.startswith(variable)):
                names |= dict.fromkeys((letter, word, f"var{word}"), variable)
    return names | {variable: variable for variable in variables}
