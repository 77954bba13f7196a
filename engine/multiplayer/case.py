"""One case of a multiplayer experiment."""

from engine.arms.spec import ARMS
from engine.cases.case import Family
from engine.cases.progress import Progress
from engine.cases.simulated import SimulatedCase
from engine.data.dataset import LoadDataset
from engine.metrics.declarations import BEST_ARM_RATE, REGRET, REWARD, USES, Metric
from engine.metrics.results import CaseResult
from engine.multiplayer.policies import POLICIES
from engine.multiplayer.simulator import MultiplayerSimulator
from engine.multiplayer.spec import MultiplayerProblem, MultiplayerSpec
from engine.spec.base import for_each_policy
from engine.spec.errors import SpecError
from engine.spec.limits import Limits
from engine.stochastic.environment import Environment
from engine.stochastic.notes import describe

METRICS = (
    REGRET,
    REWARD,
    BEST_ARM_RATE,
    USES,
    Metric("collisions", "tick", "mean", "Collisions", "Each player on a shared arm counts once."),
    Metric("switches", "tick", "mean", "Switches", "How often a player has changed its arm."),
    Metric(
        "player_rewards", "player", "mean", "Player's reward", "What it has gained by the horizon."
    ),
)


class MultiplayerCase(SimulatedCase):
    metrics = METRICS

    def __init__(self, spec: MultiplayerSpec, load_dataset: LoadDataset, limits: Limits) -> None:
        super().__init__(spec, spec.horizon, limits)
        problem = spec.problem.with_plays()
        self.environment = environment = Environment(
            problem, spec.horizon, load_dataset, limits, "players"
        )
        self.arm_count, first = environment.arms, 0
        for arm, path, _, _ in environment.listed:
            if environment.laws["mean"][0, first] < 0:  # For a drawn arm, the least it can be.
                detail = "Its mean may be negative, so a collision's 0 would be a gain. Shift it up"
                raise SpecError.at(*path, detail=detail)
            first += arm.copies
        self.simulators: list[MultiplayerSimulator] = for_each_policy(
            spec.policies, lambda own: MultiplayerSimulator(environment, own, spec.seed, self.ticks)
        )

    def outline(self, progress: Progress) -> CaseResult:
        result = super().outline(progress)
        describe(result, self.environment, self.runs, [own.scale for own in self.simulators])
        result.regret_definition = f"{result.regret_definition}; players who collide gain nothing"
        return result


MULTIPLAYER = Family(
    "multiplayer", MultiplayerSpec, [MultiplayerProblem], ARMS, POLICIES, METRICS, MultiplayerCase
)
