"""A table of text, written as HTML (`reports/table.html`) and as LaTeX. Cells are never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString, mark_safe

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        # After the end of a row, these would be read as its options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "—": "---",
        "×": r"$\times$",
        "÷": r"$\div$",
        "±": r"$\pm$",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
        "τ": r"$\tau$",
        "χ": r"$\chi$",
    }
)


@dataclass(frozen=True)
class Table:
    """The first cell names its row. Columns in `text` are set left, and numbers right."""

    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    text: tuple[int, ...] = (0,)

    @property
    def html(self) -> SafeString:
        head = "".join(self._cell("th", ' scope="col"', *cell) for cell in enumerate(self.head))
        body = "\n".join(
            "<tr>"
            + self._cell("th", ' scope="row"', 0, row[0])
            + "".join(self._cell("td", "", *cell) for cell in enumerate(row[1:], 1))
            + "</tr>"
            for row in self.rows
        )
        return mark_safe(
            f"<table><caption>{escape(self.caption)}</caption>\n"
            f"<thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>"
        )

    @property
    def latex(self) -> str:
        """Needs the package booktabs, and for Chinese, XeLaTeX with ctex."""
        columns = "".join("l" if i in self.text else "r" for i in range(len(self.head)))
        head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in (self.head, *self.rows))
        note = [rf"\par\smallskip{{\footnotesize {latex_text(self.note)}\par}}"] * bool(self.note)
        lines = [
            *(r"% Needs \usepackage{booktabs}", r"\begin{table*}", r"\centering\small"),
            rf"\caption{{{latex_text(self.caption)}}}",
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body),
            *(r"\bottomrule", r"\end{tabular}", *note, r"\end{table*}", ""),
        ]
        return "\n".join(lines)

    def _cell(self, tag: str, scope: str, column: int, content: object) -> str:
        kind = ' class="text"' if column in self.text else ""
        return f"<{tag}{scope}{kind}>{escape(str(content))}</{tag}>"


def latex_text(content: object) -> str:
    printable = "".join(c if c.isprintable() else " " for c in str(content))
    return printable.replace("--", "-\0-").translate(LATEX).replace("\0", "{}")
