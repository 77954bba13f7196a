"""A stored experiment as the engine takes it."""

from functools import partial

from pydantic_core import from_json

from engine.experiment import Experiment
from worker.store import datasets, experiments
from worker.store.database import Database


def load_experiment(database: Database, experiment_id: str) -> Experiment | None:
    document = experiments.spec_json(database, experiment_id)
    if document is None:
        return None
    return Experiment(from_json(document), partial(datasets.load, database))
