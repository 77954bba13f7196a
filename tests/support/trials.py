"""An experiment under a trick of `sabotage`, and the check that it came through unharmed."""

import tempfile
from pathlib import Path

from engine.experiment import Experiment
from tests.support.client import TINY, Json, results_of, status_of, submit
from tests.support.deployment import Deployment
from tests.support.processes import until

SPEC = TINY | {"sweep": {"problem.arms.0.p": [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]}}


def undisturbed(spec: Json) -> list[Json]:
    """The cases, straight from the engine."""
    return [outcome.result.model_dump(mode="json") for outcome in Experiment(spec).outcomes()]


class Trial:
    def __init__(self, deployment: Deployment, trick: str = "hold") -> None:
        self._deployment = deployment
        self.directory = Path(tempfile.mkdtemp(dir=deployment.directory))
        self.id = submit(deployment.client, SPEC | {"name": f"{trick} {self.directory}"})

    def holders(self, count: int = 1) -> list[int]:
        """Wait until so many processes are busy with it, and give their ids."""
        until(lambda: len(list(self.directory.glob("held-*"))) >= count)
        return [int(file.name.removeprefix("held-")) for file in self.directory.glob("held-*")]

    def status(self) -> Json:
        return status_of(self._deployment.client, self.id)

    def chunks(self, condition: str) -> int:
        query = f"SELECT count(*) FROM chunks WHERE experiment_id = :id AND {condition}"
        return int(self._deployment.query(query, id=self.id)[0][0])

    def open(self) -> None:
        (self.directory / "open").touch()

    def assert_unharmed(self, seed: int = SPEC["seed"]) -> Json:
        self.open()
        results = results_of(self._deployment.client, self.id)
        assert results["cases"] == undisturbed(SPEC | {"seed": seed})
        query = "SELECT count(*) FROM series WHERE experiment_id = :id"
        assert self._deployment.query(query, id=self.id)[0][0] == 6 * SPEC["horizon"]
        assert self.chunks("true") == 0
        return results
