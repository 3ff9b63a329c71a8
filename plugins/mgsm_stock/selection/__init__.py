"""Chooses the policy and its dial for a goal, and says what service to expect of it."""
