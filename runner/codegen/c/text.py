"""Users' names and text, made safe for C."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from textwrap import wrap

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl
    concept const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype default delete
    do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
    requires restrict return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile
    wchar_t while xor xor_eq
"""
_MACROS = "I complex errno i386 imaginary linux math_errhandling noreturn stderr stdin stdout unix P_tmpdir L_tmpnam"
RESERVED = frozenset([*_KEYWORDS.split(), *_MACROS.split()])
"""Those of C++ too, which may include the header."""
_LONGEST = 56
"""C99 promises to tell names apart by their first 63 characters."""
WIDTH = 120


def _ascii(text: str) -> str:
    """Accents are dropped, and other letters go by their codes."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return "".join(each if " " <= each <= "~" else " " if each.isspace() else f"U+{ord(each):04X}" for each in letters)


def identifier(text: str) -> str:
    name = "_".join(re.findall(r"[A-Za-z0-9]+", _ascii(text).replace("U+", "u")))[:_LONGEST].rstrip("_")
    name = name if name[:1].isalpha() else f"v{name}"
    may_be_a_macro = re.fullmatch(r"[A-Z][A-Z0-9_]{2,}|(M_|PRI|SCN).*", name)
    return f"{name}_" if name in RESERVED or may_be_a_macro else name


class Names:
    """A distinct identifier for each of some things."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.known: dict[Hashable, str] = {}
        self._taken = dict.fromkeys(taken, 1)

    def of(self, thing: Hashable, wish: str) -> str:
        if thing not in self.known:
            name = stem = identifier(wish)
            while name in self._taken:
                self._taken[stem] += 1
                name = f"{stem.rstrip('_')}_{self._taken[stem]}"
            self.known[thing], self._taken[name] = name, 1
        return self.known[thing]


def _harmless(text: str) -> str:
    """Nothing that opens or closes a comment, joins lines or is a trigraph."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", _ascii(text).replace("\\", "/"))


def comment(text: str) -> str:
    return f"/* {_harmless(text)} */"


def paragraphs(*texts: str) -> str:
    """A comment of several lines."""
    blocks = ["\n * ".join(wrap(_harmless(text), WIDTH - 6)) for text in texts if text.strip()]
    return "/* " + "\n *\n * ".join(blocks) + " */"


def string(text: str) -> str:
    escaped = (chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(escaped)}"'


def listed(items: Iterable[str], indent: str = "    ") -> str:
    """An initializer, on as many lines as it needs."""
    rows, length = [[]], 0
    for item in items:
        if length + len(item) > WIDTH - len(indent) and rows[-1]:
            rows.append([])
            length = 0
        rows[-1].append(item)
        length += len(item) + 2
    lines = [", ".join(row) for row in rows]
    if len(lines) == 1 and length < 60:
        return f"{{{lines[0]}}}"
    return f"{{\n{indent}" + f",\n{indent}".join(lines) + f"\n{indent[4:]}}}"
