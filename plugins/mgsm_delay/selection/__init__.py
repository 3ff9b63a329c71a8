"""Chooses, blends and calibrates the models, by a rolling backtest on the user's own log."""

from mgsm_delay.selection.candidates import CANDIDATES
from mgsm_delay.selection.forecaster import Forecaster, train

__all__ = ["CANDIDATES", "Forecaster", "train"]
