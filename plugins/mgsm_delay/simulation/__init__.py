"""A discrete-event model of a shop: it makes logs, is estimated from them, and rolls them out."""
