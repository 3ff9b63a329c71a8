import pytest
from click.testing import CliRunner

import mgsm
from benchmarks.mining_paper_shaft import Shaft
from mgsm.cli.application import application
from mgsm_mining.paper.mining import mine_path
from mgsm_mining.review import accept, list_rules, reject
from tests.graphs import inferences

# A dimension reaches its face in three steps through a feature, and any face in two through a hub.
PLANT = "".join(
    f"""
    :d{n} a :Dimension; :on :f{n}; :name "" .  :f{n} a :Feature .
    :u{n} a :Usage; :of :f{n}; :item :face{n} .  :face{n} a :Face; :name ""; :radius {n}.5 .
    """
    for n in range(4)
)
HUB = "".join(f":d{n} :in :hub . :face{n} :in :hub ." for n in range(4))
FACES = {f":d{n} :face :face{n}" for n in range(4)}


def mine(kb, *arguments, **options):
    return mine_path(kb, *arguments, episodes=40, **options)


@pytest.fixture
def plant(kb, write):
    kb.add(write("plant.ttl", PLANT))
    return kb


@pytest.fixture
def plant_with_hub(plant, write):
    plant.add(write("hub.ttl", HUB))
    return plant


def test_one_pair_gives_a_proposal_that_infers_nothing_until_it_is_accepted(plant):
    mined = mine(plant, ":d0", ":face0", ":face")
    [rule] = mined.rules
    assert rule.text == (
        ":Dimension(?x) ^ :on(?x, ?feature) ^ :Feature(?feature) ^ :of(?usage, ?feature)"
        " ^ :Usage(?usage) ^ :item(?usage, ?y) ^ :Face(?y) -> :face(?x, ?y)"
    )
    assert (rule.status(), rule.confidence) == ("proposed", None)
    assert mined.notes[:2] == [
        "the path, with reward 0.667: :d0 → :f0 ← :u0 → :face0",
        "the rule would link 4 pairs",
    ]
    assert inferences(plant) == set()
    accept(plant, rule.name)
    assert inferences(plant) == FACES


def test_the_best_rewarded_path_may_run_through_a_hub_and_its_reach_shows_it(plant_with_hub):
    assert "the rule would link 16 pairs" in mine(plant_with_hub, ":d0", ":face0", ":face").notes


def test_examples_prefer_a_longer_path_that_is_right(plant_with_hub, write):
    examples = write("faces.csv", "subject,object\n:d1,:face1\n:d2,:face2\n")
    [rule] = mine(plant_with_hub, ":d0", ":face0", ":face", examples).rules
    assert (rule.status(), rule.support, rule.confidence) == ("active", 2, 1)
    assert inferences(plant_with_hub) == FACES


def test_the_facts_of_the_property_score_it_and_are_no_shortcut(plant, write):
    plant.add(write("known.ttl", ":d0 :face :face0 . :d1 :face :face2 ."))
    [rule] = mine(plant, ":d0", ":face0", ":face").rules
    assert (rule.status(), rule.confidence, len(rule.steps)) == ("proposed", 0.5, 3)
    assert mine(plant, ":d0", ":face0", ":face", threshold=0.5).rules[0].active


def test_examples_that_the_rule_does_not_answer_leave_it_unscored(plant, write):
    examples = write("faces.csv", "subject,object\n:u1,:face1\n")
    [rule] = mine(plant, ":d0", ":face0", ":face", examples, threshold=0).rules
    assert (rule.status(), rule.confidence) == ("proposed", None)


def test_paths_add_up_and_an_accepted_rule_does_not_vouch_for_itself(plant):
    accept(plant, mine(plant, ":d0", ":face0", ":face").rules[0].name)
    [again] = mine(plant, ":d1", ":face1", ":face").rules
    assert (again.status(), again.confidence) == ("active", None)
    mine(plant, ":u0", ":face0", ":face")
    assert sorted(list_rules(plant)["status"]) == ["active", "proposed"]


def test_a_rejected_rule_stays_rejected_however_well_it_scores(plant, write):
    reject(plant, mine(plant, ":d0", ":face0", ":face").rules[0].name)
    examples = write("faces.csv", "subject,object\n:d1,:face1\n")
    assert mine(plant, ":d0", ":face0", ":face", examples).rules[0].status() == "rejected"
    assert inferences(plant) == set()


def test_a_path_may_end_on_a_value_and_names_its_own_property(plant):
    accept(plant, mine(plant, ":d1", "1.5").rules[0].name)
    assert ":d3 mining:Dimension_to_value 3.5" in inferences(plant)


def test_nodes_that_no_path_joins_add_nothing(plant):
    before = len(plant.sources())
    mined = mine(plant, ":d0", ":face1")
    assert (mined.rules, len(plant.sources())) == ([], before)
    assert mined.notes == ["no path of up to 8 steps joins :d0 to :face1"]


def test_a_path_never_passes_through_a_value(plant, write):
    plant.add(write("names.ttl", ':face1 :name "far" .'))
    assert mine(plant, ":d0", '"far"').rules == []


def test_a_prefix_with_no_facts_gives_no_path(plant):
    assert mine(plant, ":d0", ":face0", using="http://example.com/").rules == []


@pytest.mark.parametrize(
    ("ends", "options", "message"),
    [
        ((":d0", ":nowhere"), {}, "unknown node :nowhere"),
        ((":d0", ":d0"), {}, "where it starts"),
        (("1.5", ":d1"), {}, "1.5 is a value"),
        ((":d0", ":f0"), {"schedule": "cubic"}, "no schedule 'cubic'"),
        ((":d0", ":f0"), {"episodes": 0}, "episodes"),
    ],
)
def test_bad_input_is_named(plant, ends, options, message):
    with pytest.raises(mgsm.InputError, match=message):
        mine_path(plant, *ends, **options)


def test_scored_rules_give_the_shafts_dimensions_with_their_faces_and_tolerances(tmp_path):
    shaft = Shaft(tmp_path)
    shaft.mine(scored=True, episodes=100)
    assert len(shaft.listed()) == 8
    assert shaft.inferred() == shaft.listed()


def test_the_command_shows_the_path_and_the_proposal(plant):
    arguments = ["mine", "--from", ":d0", "--to", ":face0", "--schedule", "step", "--episodes", "9"]
    result = CliRunner().invoke(application, ["--kb", str(plant.path), *arguments])
    assert result.exit_code == 0
    assert "would link 4 pairs" in result.stderr
    assert "proposed" in result.stdout
