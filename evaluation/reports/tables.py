"""A table of text, written as HTML (`reports/table.html`) and as LaTeX. Cells are never markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import wrap

from django.utils.safestring import SafeString, mark_safe

# pdflatex stops at these unless they are spelt out.
SIGNS = "×÷±≤≥≠≈∞αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
SIGN_NAMES = (
    "times div pm leq geq neq approx infty alpha beta gamma delta varepsilon zeta eta theta iota "
    "kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi "
    "Pi Sigma Phi Psi Omega"
)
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
    }
    | {sign: rf"$\{name}$" for sign, name in zip(SIGNS, SIGN_NAMES.split(), strict=True)}
)
# A table that is wider than the text is scaled down to it.
FITTED = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
HEADING_WIDTH = 24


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
        """Needs the packages booktabs and graphicx, and for Chinese, XeLaTeX with ctex."""
        columns = "".join("l" if i in self.text else "r" for i in range(len(self.head)))
        cells = [map(_latex_heading, self.head, columns), *(map(latex_text, r) for r in self.rows)]
        head, *body = (" & ".join(row) + r" \\" for row in cells)
        note = [rf"\par\smallskip{{\footnotesize {latex_text(self.note)}\par}}"] * bool(self.note)
        lines = [
            *(r"% Needs \usepackage{booktabs,graphicx}", r"\begin{table*}", r"\centering\small"),
            rf"\caption{{{latex_text(self.caption)}}}\smallskip",
            *(FITTED, rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body),
            *(r"\bottomrule", r"\end{tabular}}", *note, r"\end{table*}", ""),
        ]
        return "\n".join(lines)

    def _cell(self, tag: str, scope: str, column: int, content: object) -> str:
        kind = ' class="text"' if column in self.text else ""
        return f"<{tag}{scope}{kind}>{escape(str(content))}</{tag}>"


def _latex_heading(heading: str, side: str) -> str:
    lines = [*map(latex_text, wrap(str(heading), HEADING_WIDTH, break_long_words=False))]
    stacked = r"\\".join(lines)
    return rf"\shortstack[{side}]{{{stacked}}}" if lines[1:] else stacked


def latex_text(content: object) -> str:
    printable = "".join(c if c.isprintable() else " " for c in str(content))
    return printable.replace("--", "-\0-").translate(LATEX).replace("\0", "{}")
