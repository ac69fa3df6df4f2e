"""Belief-desire-intention agents on the kernel, whose every step is a timed event. They know no game."""

from battlesim.agents.agent import Agent
from battlesim.agents.commitment import Change, Commitment
from battlesim.agents.delays import Delay, Delays
from battlesim.agents.desires import Beliefs, Desire, Step
from battlesim.agents.environment import Action, Environment
from battlesim.agents.faults import AlterPercepts, DelayPercepts, DropPercepts, FailSteps, Fault

__all__ = [
    "Action",
    "Agent",
    "AlterPercepts",
    "Beliefs",
    "Change",
    "Commitment",
    "Delay",
    "DelayPercepts",
    "Delays",
    "Desire",
    "DropPercepts",
    "Environment",
    "FailSteps",
    "Fault",
    "Step",
]
