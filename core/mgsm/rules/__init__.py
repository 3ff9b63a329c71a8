"""Rules: one model, read from SWRL and OWL 2 RL, and run natively or by Pellet."""
