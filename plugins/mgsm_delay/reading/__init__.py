"""From a shop's files to records, each file on its own."""
