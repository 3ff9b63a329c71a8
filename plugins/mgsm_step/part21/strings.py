"""The escapes of Part 21 strings."""

import re

# Python would keep 100 bytes for each character if a group matched them one at a time.
STRING = r"(?:'[^']*')+"

_ESCAPE = re.compile(
    r"""\\(?:
        (?P<backslash>\\)
      | X\\(?P<latin>[0-9A-Fa-f]{2})
      | X2\\(?P<utf16>(?:[0-9A-Fa-f]{4})*)\\X0\\
      | X4\\(?P<utf32>(?:[0-9A-Fa-f]{8})*)\\X0\\
      | S\\(?P<upper_half>[ -~])
      | P(?P<page>[A-I])\\
      | (?P<line_break>N)\\
    )""",
    re.VERBOSE,
)
_CODECS = {"latin": "latin-1", "utf16": "utf-16-be", "utf32": "utf-32-be"}


def decode(string: str) -> str:
    """The text of a quoted string. A backslash that starts no escape, as in a path, stays."""
    text = string[1:-1].replace("''", "'")
    return _unescape(text) if "\\" in text else text


def _unescape(text: str) -> str:
    code_page = "iso8859-1"

    def replace(escape: re.Match[str]) -> str:
        nonlocal code_page
        kind = str(escape.lastgroup)
        match kind:
            case "backslash":
                return "\\"
            case "line_break":
                return "\n"
            case "page":
                code_page = f"iso8859-{ord(escape[kind]) - ord('A') + 1}"
                return ""
            case "upper_half":
                return bytes([ord(escape[kind]) + 128]).decode(code_page, "replace")
            case _:
                return bytes.fromhex(escape[kind]).decode(_CODECS[kind], "replace")

    return _ESCAPE.sub(replace, text)
