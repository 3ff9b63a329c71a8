"""SPARQL 1.1 queries: Oxigraph evaluates them, on the slice of the graph that they can match."""
