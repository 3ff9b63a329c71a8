"""A result as a table in Jupyter."""

from html import escape

from mgsm.sparql.results import Result
from mgsm.terms import lexical_form
from mgsm.wording import counted

_ROWS_SHOWN = 50


def as_html(result: Result) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    def text(term: str | None) -> str:
        return lexical_form(term) if term and term[0] == '"' else result.names(term) if term else ""

    terms = result.terms
    body = "".join(row(list(map(text, each)), "td") for each in terms.head(_ROWS_SHOWN).rows())
    shown = f"The first {_ROWS_SHOWN} of " if terms.height > _ROWS_SHOWN else ""
    return (
        f'<table class="dataframe"><thead>{row(terms.columns, "th")}</thead><tbody>{body}</tbody>'
        f"</table><small>{shown}{counted(terms.height, 'row')}</small>"
    )
