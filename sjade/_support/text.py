"""Keep users' text as text, wherever it is written."""

import re
from typing import Any

_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": r"$\ast$",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≈": r"$\approx$",
    "₂": "$_2$",
    "²": "$^2$",
    "≥": r"$\geq$",
    "λ": r"$\lambda$",
    "σ": r"$\sigma$",
    "γ": r"$\gamma$",
    "≠": r"$\neq$",
    "≤": r"$\leq$",
    "α": r"$\alpha$",
    "δ": r"$\delta$",
    "µ": r"$\mu$",
    "τ": r"$\tau$",
    "\n": " ",
}
_SPELLED_OUT = str.maketrans({"−": "-", "≠": "!", "≈": "~", "≤": "<=", "α": "alpha", "τ": "tau"})


def for_csv(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. A lone sign is harmless."""
    is_risky = isinstance(cell, str) and re.match(r"\s*[=+\-@].", cell, re.DOTALL)
    return "'" + cell if is_risky else cell


def for_latex(cell: Any) -> str:
    return "".join(_LATEX.get(char, char) for char in str(cell))


def for_markdown(cell: Any) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", " ".join(str(cell).split()))


def for_stream(text: str, stream: Any) -> str:
    """Windows' code pages lack our symbols, so there they are spelled out."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.translate(_SPELLED_OUT)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def for_file_name(text: str) -> str:
    return re.sub(r"[^\w=+-]+", "-", text).strip("-")[:100] or "unnamed"


def duration(seconds: float) -> str:
    """
    >>> duration(45), duration(600), duration(86_400)
    ('45 s', '10 min', '24.0 h')
    """
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def reason_of(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
