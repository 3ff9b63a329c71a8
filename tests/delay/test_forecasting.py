import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import mgsm
import mgsm_delay
from mgsm.cli.application import application
from mgsm_delay import example
from mgsm_delay.lateness import chance_of_more
from mgsm_delay.models.protocol import LEVELS
from mgsm_delay.simulation.generating import JobShop, Tasks, simulate
from tests.delay.shops import FLOW, at, csv, flow


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A simulated shop whose furnace is down, with its forecasts."""
    folder = tmp_path_factory.mktemp("shop")
    history = simulate(3, JobShop(orders=120))
    for name, table in ("log", example.as_log), ("orders", example.as_orders):
        table(history).write_csv(folder / f"{name}.csv")
    kb = mgsm.KnowledgeBase(folder / "kb")
    kb.add(folder / "log.csv", folder / "orders.csv")
    return kb, mgsm_delay.predict(kb, model="roll-out")


@pytest.fixture
def flowing(kb, write):
    """Thirty orders have gone through. One more was cut two days ago, and another just now."""
    rows = flow(30) + flow(1, ["Cut"], first=30) + flow(1, ["Cut"], first=32)
    kb.add(write("log.csv", csv(FLOW, *rows)))
    return kb


def values(kb, query):
    return kb.query(query).to_polars().to_series().to_list()


def test_the_delay_is_the_finish_less_the_due_date(shop):
    _, outlook = shop
    for order in outlook.table.iter_rows(named=True):
        assert 0 <= order["remaining_p10"] <= order["remaining_p50"] <= order["remaining_p90"]
        finish = outlook.at + timedelta(hours=order["remaining_p50"])
        assert abs(finish - order["finish"]) <= timedelta(minutes=1)
        assert (finish - order["due"]) / timedelta(hours=1) == pytest.approx(
            order["delay"], abs=0.03
        )
        assert (order["p_late"] >= 0.5) == (order["delay"] >= 0)


def test_a_breakdown_is_found_by_a_rule_and_is_the_main_cause_for_its_queue(shop):
    kb, outlook = shop
    [furnace] = [
        a
        for a in kb.query("anomalies").rows()
        if (a["anomaly"], a["station"]) == ("breakdown", "Furnace")
    ]
    assert furnace["delay"] >= 10
    assert outlook.table.filter(cause="breakdown", station="Furnace").height >= 2
    assert "[rule breakdown" in str(
        kb.why("urn:mgsm:situation:down:Furnace", "a", "shop:Breakdown")
    )


def test_forecasts_land_on_their_parts_with_provenance(shop):
    kb, outlook = shop
    query = """SELECT ?hours {
        [ a shop:OpenOrder ; shop:part [ a mgsm:Part ] ] shop:forecast/shop:remainingP50 ?hours }"""
    assert sorted(values(kb, query)) == sorted(outlook.table["remaining_p50"])
    assert len(kb.query("late-orders").rows()) == (outlook.table["p_late"] > 0.5).sum()
    query = """SELECT DISTINCT ?p {
        [] a shop:Forecast ; prov:wasDerivedFrom/prov:wasGeneratedBy/mgsm:parameter ?p }"""
    assert "models=roll-out 100%" in values(kb, query)
    assert kb.validate().is_empty()
    undefined = """SELECT DISTINCT ?term {
        { [] ?term [] } UNION { [] a ?term } FILTER STRSTARTS(STR(?term), STR(shop:))
        FILTER NOT EXISTS { ?term rdfs:label [] ; skos:definition [] } }"""
    assert values(kb, undefined) == []


def test_a_station_down_delays_orders_and_an_expedited_order_gains(shop):
    kb, outlook = shop
    last = outlook.table.sort("remaining_p50")["order"][-1]
    runs = [source.added for source in kb.sources()]
    assert mgsm_delay.what_if(kb, down={"test bench": 200}).table["change"].median() > 50
    assert mgsm_delay.what_if(kb, expedite=last).table.filter(order=last)["change"].item() < -5
    assert [source.added for source in kb.sources()] == runs
    with pytest.raises(mgsm.InputError, match="no station 'Furnase'\n  The nearest are: Furnace"):
        mgsm_delay.what_if(kb, down={"Furnase": 1})


def test_the_plot_keeps_names_as_text(shop, tmp_path):
    _, outlook = shop
    table = outlook.table.with_columns(part=pl.lit("$\\frac{<b>$"))
    mgsm_delay.Outlook(table, outlook.at, []).plot(tmp_path / "orders.svg")
    assert "$\\frac{&lt;b&gt;$" in (tmp_path / "orders.svg").read_text()


def test_rfid_reads_of_a_task_give_all_four_anomalies_and_a_forecast(kb, tmp_path):
    history = simulate(1, Tasks(count=3))
    history = history.until(history.now - 400)
    example.as_reads(history).write_csv(tmp_path / "reads.csv")
    example.as_orders(history).write_csv(tmp_path / "tasks.csv")
    example.as_routings(history).write_csv(tmp_path / "routings.csv")
    kb.add(tmp_path)
    query = "SELECT DISTINCT ?name { [] a [ rdfs:subClassOf shop:Anomaly ; rdfs:label ?name ] }"
    assert len(values(kb, query)) == 4
    [task] = mgsm_delay.predict(kb, model="roll-out").table.to_dicts()
    assert (task["order"], task["remaining_p50"]) == ("TASK-003", pytest.approx(400, abs=120))


def test_nothing_after_the_moment_influences_a_forecast(tmp_path, write):
    rows, moment = flow(30) + flow(1, first=31), 31 * 24 + 4.0
    past = [(*row[:4], row[4] if row[4] <= moment else None) for row in rows if row[3] <= moment]
    future = [(f"X{n}", "Cut", "Laser", moment + n, moment + 99) for n in range(1, 40)]
    tables = []
    for name, log in ("past", past), ("all", rows + future):
        (kb := mgsm.KnowledgeBase(tmp_path / name)).add(write(f"{name}.csv", csv(FLOW, *log)))
        tables.append(mgsm_delay.predict(kb, at=at(moment)).table)
    assert tables[0].equals(tables[1])
    assert tables[0].select("order", "delay", "p_late").rows() == [("O31", None, None)]


def test_a_users_rule_names_an_anomaly_that_gets_its_delay(flowing, write):
    assert (
        mgsm_delay.predict(flowing, model="naive").table.filter(order="O30")["cause"].item()
        == "queue time-out"
    )
    flowing.add(
        write("mine.ttl", ':Idle rdfs:subClassOf <urn:mgsm:shop#Anomaly> ; rdfs:label "idle" .'),
        write("mine.swrl", "shop:Situation(?x) ^ shop:queueHours(?x, ?h) -> :Idle(?x)"),
    )
    mgsm_delay.predict(flowing, model="naive")
    found = {
        a["order"]: a["delay"] for a in flowing.query("anomalies").rows() if a["anomaly"] == "idle"
    }
    assert found["O30"] > 45 > 1 > found["O32"]


def test_a_forecast_is_replaced_by_a_newer_one_and_withdrawn_with_its_log(flowing, write):
    query = "SELECT ?order { [] shop:forecast [] ; rdfs:label ?order } ORDER BY ?order"
    mgsm_delay.predict(flowing, model="naive", at=at(31 * 24))
    assert values(flowing, query) == ["O30"]
    mgsm_delay.predict(flowing, model="naive")
    assert values(flowing, query) == ["O30", "O32"]
    flowing.add(write("more.csv", csv(FLOW, *flow(1, first=33))))
    assert values(flowing, query) == []


def test_too_little_history_is_refused(kb, write):
    kb.add(write("log.csv", csv(FLOW, *flow(2, ["Cut"]))))
    with pytest.raises(mgsm.InputError, match="does not show how an order finishes"):
        mgsm_delay.predict(kb)
    with pytest.raises(mgsm.InputError, match="the log begins at 2026-03-02"):
        mgsm_delay.predict(kb, at="2020-01-01")


def test_the_chance_of_being_late_follows_the_quantiles():
    hours = np.array([-5, 10, 50, 90, 98, 110, np.nan])
    chances = chance_of_more(np.tile(100 * LEVELS, (len(hours), 1)), hours)
    assert chances[:5] == pytest.approx([1, 0.9, 0.5, 0.1, 0.02])
    assert 0 < chances[5] < 0.001
    assert np.isnan(chances[6])


def test_the_commands_answer_for_their_files_and_stop_at_a_bad_one(flowing, write):
    def run(*arguments):
        return CliRunner().invoke(
            application, ["--kb", str(flowing.path), "delay", *map(str, arguments)]
        )

    orders = write("orders.csv", csv("order,due", ("O30", 700.0)))
    [row] = json.loads(run("predict", orders, "--model", "naive", "--format", "json").stdout)
    assert (row["order"], row["p_late"]) == ("O30", 1)
    assert "naive" in run("backtest").stdout
    failed = run("predict", orders, write("bad.csv", csv(FLOW, ("A", "Cut", "M", 2.0, 1.0))))
    assert (failed.exit_code, failed.stdout) == (1, "")
