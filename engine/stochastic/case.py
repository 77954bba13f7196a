"""One case of a stochastic experiment."""

from collections.abc import Sequence

from engine.arms.spec import ARMS
from engine.cases.case import Family, Outcome
from engine.cases.progress import Progress
from engine.cases.simulated import SimulatedCase
from engine.data.dataset import LoadDataset
from engine.decisions.metrics import DECISION_METRICS
from engine.decisions.registry import DECISIONS
from engine.metrics.declarations import BEST_ARM_RATE, MEASURES, REGRET, REWARD, USES, Metric
from engine.metrics.results import NOT_RANKED, CaseResult, Note
from engine.policies.registry import POLICIES
from engine.spec.base import for_each_policy
from engine.spec.errors import SpecError
from engine.spec.limits import Limits
from engine.stochastic.environment import Environment
from engine.stochastic.lower_bound import asymptotic_bound
from engine.stochastic.notes import describe
from engine.stochastic.problem import StochasticProblem
from engine.stochastic.simulator import StochasticSimulator
from engine.stochastic.spec import StochasticSpec

PER_USE = Metric(
    "per_use",
    "run",
    "mean",
    "Mean per use",
    "With the costs of probes and switches.",
    "mean per use",
)


class StochasticCase(SimulatedCase):
    metrics: Sequence[Metric] = (
        REGRET,
        REWARD,
        BEST_ARM_RATE,
        USES,
        MEASURES,
        PER_USE,
        *DECISION_METRICS,
    )

    def __init__(self, spec: StochasticSpec, load_dataset: LoadDataset, limits: Limits) -> None:
        super().__init__(spec, spec.horizon, limits)
        self.environment = Environment(spec.problem, spec.horizon, load_dataset, limits)
        self.arm_count = self.environment.arms
        try:
            rule = spec.decision and spec.decision.prepared(self.environment.facts)
        except SpecError as error:
            raise error.under("decision") from None
        if not (rule or any(policy.decision for policy in spec.policies)):
            self.metrics = self.metrics[: -len(DECISION_METRICS)]
        self.simulators: list[StochasticSimulator] = for_each_policy(
            spec.policies,
            lambda own: StochasticSimulator(
                self.environment, own, spec.seed, self.ticks, spec.runs, decision=rule
            ),
        )

    def outline(self, progress: Progress) -> CaseResult:
        environment, result = self.environment, super().outline(progress)
        describe(result, environment, self.runs, [own.scale for own in self.simulators])
        result.asymptotic_bound, notes = asymptotic_bound(environment, self.ticks)
        result.notes += notes
        is_fixed = not environment.is_drawn and len(environment.laws) == 1
        means = environment.laws["mean"][0] if is_fixed else None
        for policy, simulator in zip(result.policies, self.simulators, strict=True):
            if rule := simulator.rule:
                absent = dict.fromkeys(("false_positive", "boundaries", "characteristic_time"))
                figures = absent | rule.figures(environment.facts, means)
                policy.decision = {"type": rule.type, **figures}  # type: ignore[attr-defined]
        return result

    def conclude(self, outcome: Outcome) -> None:
        if not any(simulator.rule for simulator in self.simulators):
            super().conclude(outcome)
        self.leave_open(outcome)

    def leave_open(self, outcome: Outcome) -> None:
        if not any(simulator.rule for simulator in self.simulators):
            return
        message = (
            "Once a run stops, the rest of its horizon goes to the winner, or else to the control, "
            "at that arm's mean. So regret rewards reckless stopping, and no design is called "
            "best: read it beside power, false positives and the stopping time."
        )
        outcome.result.notes.append(Note(code=NOT_RANKED, message=message))


STOCHASTIC = Family(
    "stochastic",
    StochasticSpec,
    [StochasticProblem],
    ARMS,
    POLICIES,
    StochasticCase.metrics,
    StochasticCase,
    DECISIONS,
)
