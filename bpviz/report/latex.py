"""Text and numbers in LaTeX. The user's text never becomes a command."""

import re
import unicodedata

_GREEK = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta κkappa λlambda μmu µmu νnu ξxi πpi "
    "ρrho σsigma τtau φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΠPi ΣSigma ΦPhi ΩOmega"
)
_SIGNS = "≤leq ≥geq ±pm ×times ·cdot ≈approx →rightarrow √surd"
_SPELT = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    **{word[0]: f"$\\{word[1:]}$" for word in f"{_GREEK} {_SIGNS}".split()},
    **{letter: f"$_{digit}$" for digit, letter in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{letter: f"$^{digit}$" for digit, letter in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    # After a line's end, these would be read as its options.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    **{letter: f"${letter}$" for letter in "<>|"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}", '"': "''", "−": "$-$", "⁻": "$^-$", "–": "--", "—": "---",
    "…": r"\dots{}", "°": r"$^\circ$", "℃": r"$^\circ$C", "‘": "`", "’": "'", "“": "``", "”": "''",
}  # fmt: skip
_OPENING_QUOTE = re.compile(r"(?<![^\s(])'(?=[^\s'])")
_LAST_LATIN = "ÿ"


def escaped(text: str) -> str:
    words = unicodedata.normalize("NFC", printable(text))
    spelt = "".join(_SPELT.get(letter, letter) for letter in re.sub("-(?=-)", "-\0", words))
    return _OPENING_QUOTE.sub("`", spelt.replace("\0", "{}"))


def printable(text: str) -> str:
    """On one line, without control characters."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def math_number(digits: str) -> str:
    """`1.5e-07` and `12,000` for math mode."""
    return re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", digits).replace(",", "{,}")


def foreign_letters(source: str) -> list[str]:
    """Those that pdfLaTeX may be unable to set."""
    return sorted({letter for letter in source if letter > _LAST_LATIN})
