import polars as pl

from mgsm.tables import Role, read_table
from mgsm.tables.formulas import as_csv

TEXTS = ["=1+1", "+A1", "-A1", "@A1", "'=1", "''=1", "\uff1d1", '="007"', "'a", "a=1", "-5"]


def test_only_text_that_a_spreadsheet_would_run_gets_a_quote():
    table = pl.DataFrame({"=a": ["=1+1", "-5", None], "n": [-1.5, 2, None]})
    table = table.with_columns(kind=pl.lit("@x").cast(pl.Categorical))
    assert as_csv(table) == b"'=a,n,kind\n'=1+1,-1.5,'@x\n-5,2.0,'@x\n,,'@x\n"


def test_what_was_written_is_read_back_as_it_was(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(as_csv(pl.DataFrame({"text": TEXTS, "n": 1})))
    assert read_table(path, [Role("text")]).rows["text"].to_list() == TEXTS
