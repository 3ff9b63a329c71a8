"""A file's records as EXPRESS entities: the schema, the ``step:`` terms, and their facts."""
