import csv

from mgsm_step.entities import schema


def test_inherited_attributes_come_in_the_order_of_the_published_schema(shared):
    with (shared / "step" / "ap242-entities.tsv").open() as table:
        published = {
            row["entity"]: row["all_attributes"] for row in csv.DictReader(table, delimiter="\t")
        }
    ours = {
        entity: ",".join(name.rpartition(".")[2] for name in schema.attribute_names(entity))
        for entity in schema.declarations()
    }
    assert ours == published


def test_no_attribute_is_spelled_like_the_order_or_type_of_another():
    names = {name for entity in schema.declarations() for name in schema.attribute_names(entity)}
    assert not [name for name in names if name.endswith((".order", ".type"))]
