import json

import polars as pl
import pytest
from click.testing import CliRunner

import mgsm
import mgsm_stock
from mgsm.cli.application import application
from mgsm_stock import Goal, example
from tests.stock.stores import MONTHS, wide

STEADY = [10] * 24
QUICK = {"policy": "negative-binomial"}


def plan(kb, **options):
    rows = mgsm_stock.plan(kb, **options).table.iter_rows(named=True)
    return {row["part"]: row for row in rows}


@pytest.fixture(scope="module")
def spares(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spares")
    (table := example.spares(400).drop("pack size")).write_csv(folder / "spares.csv")
    (kb := mgsm.KnowledgeBase(folder / "kb")).add(folder / "spares.csv")
    return kb, table


def test_a_level_covers_the_lead_time_and_one_period(kb, write):
    kb.add(write("a.csv", wide("lead time", A=[0, *STEADY], B=[3, *STEADY], C=["", *STEADY])))
    with pytest.raises(mgsm.InputError, match=r"part C: there is no lead time\n.*--lead-time"):
        plan(kb)
    parts = plan(kb, lead_time=1, policy="bootstrap")
    assert [part["order_up_to"] for part in parts.values()] == [10, 40, 20]
    assert [part["order_quantity"] for part in parts.values()] == [None] * 3


def test_todays_order_counts_stock_and_open_orders_and_keeps_to_lots(kb, write):
    terms = {
        "plain": [12, "", "", ""],
        "enough": [20, "", "", ""],
        "owing": [-3, "", "", ""],
        "minimum": [5, 50, "", ""],
        "packs": [12, "", 6, ""],
        "costly": [5, "", "", 2],
        "coming": [5, "", "", ""],
    }
    kb.add(
        write(
            "a.csv",
            wide("on hand,moq,pack size,order cost", **{p: t + STEADY for p, t in terms.items()}),
        ),
        write("b.csv", "part,open qty,eta\ncoming,4,2026-02-20\ncoming,99,2026-09-01"),
    )
    parts = plan(kb, lead_time=1, policy="bootstrap")
    assert [part["order_quantity"] for part in parts.values()] == [8, 0, 23, 50, 12, 49, 11]
    assert parts["coming"]["reason"] == (
        "smooth demand, 10 a month; 20 cover 2 months; "
        "9 on hand or due (99 more come too late to count), so order 11"
    )
    assert kb.query("order-today").to_polars().height == 6


def test_stock_and_open_orders_are_snapshots(kb, write):
    kb.add(write("demand.csv", wide(A=STEADY, B=STEADY)))
    kb.add(write("mon.csv", "part,on hand\nA,1\nB,2"), write("po1.csv", "part,on order,eta\nA,5,"))
    kb.add(write("tue.csv", "part,on hand\nA,6"), write("po2.csv", "part,on order,eta\nB,7,"))
    assert [part["position"] for part in plan(kb, lead_time=0).values()] == [6, None]


def test_no_part_is_dropped(kb, write):
    parts = {
        "old": [5] * 12 + [""] * 12,
        "idle": [0] * 24,
        "busy": STEADY,
        "brisk": STEADY,
        "young": [""] * 22 + [9, 11],
        "unborn": [""] * 24,
    }
    kb.add(write("a.csv", wide(**parts)), write("b.csv", "part,critical\ndead,no\nidle,yes"))
    planned = plan(kb, lead_time=1)
    assert {name: (p["demand_class"], p["order_up_to"] > 0) for name, p in planned.items()} == {
        "old": ("no longer sold", False),
        "idle": ("no demand", True),
        "busy": ("smooth", True),
        "brisk": ("smooth", True),
        "young": ("new", True),
        "unborn": ("new", True),
        "dead": ("no demand", False),
    }
    assert planned["young"]["reason"].startswith("new, so it borrows the history of busy")


def test_the_plan_lands_on_the_parts_and_leaves_with_its_inputs(kb, write):
    kb.add(write("a.csv", wide("on hand", A=[0, *STEADY])))
    part = plan(kb, lead_time=1)["A"]
    query = """SELECT ?class ?policy ?level ?order ?risk {
        [ a mgsm:Part ; mgsm:partNumber "A" ] stock:demandClass ?class ; stock:policy ?policy ;
        stock:orderUpTo ?level ; stock:orderQuantity ?order ; stock:shortageRisk ?risk }"""
    [row] = kb.query(query).rows()
    names = "order_up_to", "order_quantity", "shortage_risk"
    assert list(row.values()) == ["smooth", "negative-binomial", *(part[name] for name in names)]
    undefined = """SELECT DISTINCT ?term {
        [] ?term [] FILTER STRSTARTS(STR(?term), STR(stock:))
        FILTER NOT EXISTS { ?term skos:definition [] } }"""
    assert kb.query(undefined).rows() == []
    kb.add(write("b.csv", "part,on hand\nA,99"))
    assert kb.query(query).rows() == []


def test_a_dearer_shortage_raises_levels_and_fill(spares):
    kb, table = spares
    units = table.select(pl.sum_horizontal(table.columns[-12:])).to_series()
    low, high = (mgsm_stock.plan(kb, goal=Goal(ratio), **QUICK) for ratio in (3, 50))
    assert (low.table["order_up_to"] <= high.table["order_up_to"]).all()
    assert low.achieved_fill < high.achieved_fill
    for each in low, high:
        assert each.table["expected_fill"].dot(units) / units.sum() == pytest.approx(
            each.achieved_fill, abs=0.06
        )


def test_a_fill_is_achieved_with_less_value_than_the_erp_needs(spares):
    kb, _ = spares
    assert mgsm_stock.plan(kb, goal=Goal(fill=0.9), **QUICK).achieved_fill == pytest.approx(
        0.9, abs=0.005
    )
    ours, *others = mgsm_stock.backtest(kb, holdout=12, goal=Goal(fill=0.9), **QUICK).table.rows(
        named=True
    )
    [erp] = (row for row in others if row["policy"] == "ERP (sba)")
    assert ours["fill"] > erp["fill"]
    assert ours["stock_value"] < erp["stock_value"]


def test_a_budget_is_kept_and_goes_to_cheap_and_critical_parts(spares):
    kb, table = spares
    planned = mgsm_stock.plan(kb, goal=Goal(budget=40_000), **QUICK).table.join(table, "part")
    assert 39_000 < (planned["order_up_to"] * planned["price"]).sum() <= 40_000
    ordinary = planned.filter(critical="no").sort("price")["expected_fill"]
    assert ordinary.head(50).mean() > ordinary.tail(50).mean() + 0.3
    assert planned.filter(critical="yes")["expected_fill"].min() > 0.85
    with pytest.raises(mgsm.InputError, match="critical parts alone"):
        mgsm_stock.plan(kb, goal=Goal(budget=1), **QUICK)


def test_a_backtest_fits_nothing_past_its_cut(tmp_path, monkeypatch):
    monkeypatch.setattr("mgsm_stock.policies.network._UPDATES", 20)
    table, firsts = example.spares(60), []
    changed = table.with_columns(pl.col(table.columns[-6:]) * 3 + 1)
    for name, demand in ("a", table), ("b", changed):
        demand.write_csv(tmp_path / f"{name}.csv")
        (kb := mgsm.KnowledgeBase(tmp_path / name)).add(tmp_path / f"{name}.csv")
        result = mgsm_stock.backtest(kb, holdout=6)
        firsts.append((result.table["policy"][0], result.levels.filter(period="2025-10").rows()))
    assert firsts[0] == firsts[1]
    assert len(firsts[0][1]) > 50


def test_the_backtest_command_compares_with_present_levels_and_writes_its_own(kb, write, tmp_path):
    file = write(
        "a.csv", wide("price,min,max", A=[2, 59, 60, *STEADY], late=[1, 0, 0, *[0] * 23, 4])
    )
    options = ["--holdout", "3", "--lead-time", "1", "--policy", "bootstrap", "--format", "json"]
    outputs = ["--levels", str(tmp_path / "levels.csv"), "--plot", str(tmp_path / "plot.svg")]
    arguments = ["--kb", str(kb.path), "stock", "backtest", str(file), *options, *outputs]
    result = CliRunner().invoke(application, arguments)
    costs = {row["policy"]: row["cost"] for row in json.loads(result.stdout)}
    assert (costs["bootstrap (chosen)"], costs["present min and max"]) == (0, 2 * 40)
    assert "no demand before the holdout, which are left out: 1" in result.stderr
    levels = pl.read_csv(tmp_path / "levels.csv").select("part", "period", "order_up_to")
    assert levels.rows() == [("A", month, 20) for month in MONTHS[-3:]]
    assert "present min and max" in (tmp_path / "plot.svg").read_text()
