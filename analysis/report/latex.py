"""Tables for a paper. They need the booktabs package."""

from .exhibits import Listing

SPECIAL = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, these two would be read as part of the line break.
    "*": "{*}",
    "–": "--",
    "±": r"$\pm$",
}


def escape(text: str) -> str:
    return "".join(SPECIAL.get(letter, letter) if letter.isprintable() else " " for letter in text)


def to_latex(listing: Listing) -> str:
    def line(row: int, texts: list[str]) -> str:
        cells = (
            rf"\textbf{{{cell}}}" if (row, column) in listing.bold else cell
            for column, cell in enumerate(map(escape, texts))
        )
        return " & ".join(cells) + r" \\"

    alignment = ("l" * listing.text_columns).ljust(len(listing.header), "r")
    lines = [
        f"% {escape(listing.caption)}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(-1, listing.header),
        r"\midrule",
        *(line(*each) for each in enumerate(listing.rows)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
