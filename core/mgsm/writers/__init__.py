"""The ways out: RDF files, workbooks, other libraries' graphs, and a Graph Store server."""
