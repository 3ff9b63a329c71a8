"""Product and manufacturing information: what a model demands of the part.

These modules read each item's values. Which geometry it applies to is left to the rules in
``knowledge/pmi.swrl``.
"""
