import csv

import pytest

from irisstudio.figures.table import DAGGER, Number, Table, latex_text, table_csv, table_html, table_latex

TABLE = Table(
    "Systems",
    ("System", "EER (%)", "Interval"),
    [
        ("=1+1", Number("0.12", 0.123456), Number("-0.10 to 0.30", -0.1, 0.3)),
        ("[a_b] <i>", Number(f"1.00 {DAGGER}", 1.0), Number("cannot be estimated", None, None)),
    ],
    ["A note\nof two lines."],
    footnote="Too few.",
)


def test_csv_has_exact_numbers_and_text_that_no_spreadsheet_runs():
    assert list(csv.reader(table_csv(TABLE).splitlines())) == [
        ["System", "EER (%)", "Interval, low", "Interval, high"],
        ["'=1+1", "0.123456", "-0.1", "0.3"],
        ["[a_b] <i>", "1", "", ""],
    ]


def test_latex_has_true_minus_signs_the_footnote_and_notes_as_comments():
    lines = table_latex(TABLE).splitlines()
    assert "% A note of two lines." in lines
    assert r"=1+1 & 0.12 & $-$0.10 to 0.30 \\" in lines
    assert r"\multicolumn{3}{l}{\footnotesize $\dagger$ Too few.} \\" in lines


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("50% & #1 $", r"50\% \& \#1 \$"),
        ("[1]*", "{[}1{]}{*}"),
        ("a--b\n\nc", "a-{}-b c"),
        ("λ ≤ Proença", r"$\lambda$ $\leq$ Proença"),
        ("^^M", r"\textasciicircum{}\textasciicircum{}M"),
    ],
)
def test_a_users_text_stays_text_in_latex(text, latex):
    assert latex_text(text) == latex


def test_a_users_text_stays_text_in_html():
    assert "&lt;i&gt;" in table_html(TABLE)
