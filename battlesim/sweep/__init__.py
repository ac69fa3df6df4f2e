"""Sweeps: a fight, a queue or any model, at every point of a grid or a Latin hypercube."""

from battlesim.sweep.model import Model
from battlesim.sweep.results import Point, Sweep
from battlesim.sweep.running import sweep
from battlesim.sweep.space import Span
from battlesim.sweep.subjects import Fights, Queueing

__all__ = ["Fights", "Model", "Point", "Queueing", "Span", "Sweep", "sweep"]
