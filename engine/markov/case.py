"""Chooses the solver and simulator for a Markov problem."""

from engine.case import Case
from engine.faults import SpecError
from engine.limits import Limits
from engine.markov.spec import MarkovSpec


def markov_case(spec: MarkovSpec, limits: Limits) -> Case:
    raise SpecError.at("problem", "type", detail="Markov problems cannot be run yet")
