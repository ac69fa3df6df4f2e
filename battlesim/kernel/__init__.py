"""A discrete-event kernel: an integer clock, one event queue and named random streams. It knows no game."""

from battlesim.kernel.simulation import Event, Simulation
from battlesim.kernel.streams import Seed, Stream

__all__ = ["Event", "Seed", "Simulation", "Stream"]
