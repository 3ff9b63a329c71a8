"""Readers of RDF, OWL/XML and SWRL text."""
