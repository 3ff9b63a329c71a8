"""What a knowledge base tells of itself without SPARQL. None of it commits anything."""
