import pytest

import mgsm
import mgsm_delay
from tests.delay.shops import FLOW, at, csv, flow, open_orders

COUNTED = "order,activity,end,order qty,qty completed,qty rejected"


def test_the_packed_quantity_must_reach_the_orders_less_rejects(kb, write):
    rows = [
        ("short", "Packing", 1.0, 10, 9, 0),
        ("split", "Packing", 1.0, 10, 6, 0),
        ("split", "Packing", 5.0, 10, 4, 0),
        ("scrap", "Cut", 1.0, 10, 9, 1),
        ("scrap", "Packing", 2.0, 10, 9, 0),
        ("scrap", "Final inspection", 3.0, 10, 9, 0),
    ]
    kb.add(write("log.csv", csv(COUNTED, *rows)))
    assert open_orders(kb) == ["short"]
    assert open_orders(kb, at=at(4)) == ["short", "split"]


def test_without_quantities_an_order_that_goes_on_after_its_closer_is_open(kb, write):
    rows = [("A", "Paint", 1.0), ("B", "Paint", 1.0), ("B", "Rework", 40.0), ("C", "Cut", 900.0)]
    kb.add(write("log.csv", csv("order,activity,end", *rows)))
    assert open_orders(kb, finished_by="paint") == ["B", "C"]
    with pytest.raises(mgsm.InputError, match="no activity 'Pant'\n  The nearest are: Paint"):
        open_orders(kb, finished_by="Pant")


def test_the_last_activity_is_inferred_and_said(kb, write):
    kb.add(write("log.csv", csv(FLOW, *flow(6), *flow(1, ["Cut", "Weld"], first=6))))
    history = mgsm_delay.load_history(kb)
    assert history.finish.how.startswith("by Paint (inferred")
    assert history.open_orders["order"].to_list() == ["O6"]


def test_a_step_that_ends_one_part_does_not_finish_another(kb, write):
    short = [(*row, "short") for row in flow(30, ["Cut", "Weld"])]
    long = [(*row, "long") for row in flow(5, first=30) + flow(1, ["Cut", "Weld"], first=35)]
    kb.add(write("log.csv", csv(f"{FLOW},part", *short, *long)))
    assert open_orders(kb) == ["O35"]


def test_a_routing_finishes_an_order_only_on_the_last_pass_of_its_last_step(kb, write):
    steps = ["Wash", "Harden", "Wash"]
    rows = [(*row, "P") for row in flow(1, steps) + flow(1, steps[:1], first=1)]
    routing = csv("part,operation", *(("P", step) for step in steps))
    kb.add(write("log.csv", csv(f"{FLOW},part", *rows)), write("routing.csv", routing))
    assert open_orders(kb) == ["O1"]


def test_a_column_has_the_last_word_and_tells_nothing_early(kb, write):
    kb.add(write("log.csv", csv(FLOW, *flow(6), *flow(1, ["Cut", "Weld"], first=6))))
    kb.add(write("orders.csv", "order,status\nO1,open\nO6,closed\nlong gone,closed\nnew,open"))
    assert open_orders(kb) == ["O1", "new"]
    assert open_orders(kb, at=at(6 * 24 + 3)) == ["O1", "O6", "new"]


def test_a_task_of_tracked_pieces_needs_them_all(kb, write):
    reads = [
        ("T", tag, part, "Test", "out-buffer", 1.0 + n)
        for n, (tag, part) in enumerate(["aP", "bP", "cQ"])
    ]
    kb.add(
        write("reads.csv", csv("task,tag,part,station,area,time", *reads)),
        write("orders.csv", "order,part,quantity\nT,P,2\nT,Q,1"),
    )
    assert open_orders(kb, finished_by="Test", at=at(2.5)) == ["T"]
    assert open_orders(kb, finished_by="Test") == []


def test_a_flag_on_each_operation_does_not_finish_its_order(kb, write):
    rows = [(*row, "yes") for row in flow(6) + flow(1, ["Cut"], first=6)]
    kb.add(write("log.csv", csv(f"{FLOW},finished", *rows)))
    assert open_orders(kb) == ["O6"]


def test_an_order_that_finished_on_a_day_is_open_until_that_days_last_event(kb, write):
    kb.add(
        write("log.csv", csv(FLOW, *flow(1))), write("b.csv", "order,finished on\nO0,2026-03-02")
    )
    assert (open_orders(kb, at=at(4)), open_orders(kb)) == (["O0"], [])
