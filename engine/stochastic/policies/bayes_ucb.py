"""An upper quantile of the posterior as the index."""

import math
from typing import Literal

import llvmlite.binding
import numba
from numba.extending import get_cython_function_address

from engine.jit import step
from engine.schema import Floats
from engine.stochastic.laws import Record
from engine.stochastic.policies.indices import MEMORY_PER_ARM, Estimate, highest_index
from engine.stochastic.policies.posteriors import BayesianPolicy, is_beta, with_prior
from engine.stochastic.rule import Rule, Speed
from engine.stochastic.world import World


def _special(name: str, arguments: int) -> numba.types.ExternalFunction:
    """A function of SciPy's. It is linked by name, since code with an address cannot be cached."""
    address = get_cython_function_address("scipy.special.cython_special", name)
    llvmlite.binding.add_symbol(f"manyarms_{name}", address)
    # Cython adds an argument that matters only to methods.
    signature = numba.float64(*[numba.float64] * arguments, numba.intc)
    return numba.types.ExternalFunction(f"manyarms_{name}", signature)


beta_quantile = _special("__pyx_fuse_0betaincinv", 3)
_normal_quantile = _special("ndtri", 1)


class BayesUcb(BayesianPolicy):
    """Kaufmann, Cappé and Garivier's Bayes-UCB."""

    formula = "the posterior's 1 − 1/(t + 1) quantile"
    type: Literal["bayes_ucb"] = "bayes_ucb"

    def rule(self, world: World) -> Rule:
        cost = 3000 if self.belief(world).type == "beta" else 5
        speed = Speed(arm_nanoseconds=cost, has_shortcut=True, explores=0.005)
        return self.bayesian_rule(world, _choose, speed, MEMORY_PER_ARM * world.arms)


@step
def _level(agent: Record, samples: float) -> float:
    """Minus the mass above the quantile, or for normal posteriors the standard quantile itself."""
    above = 1 / (max(samples, 1.0) + 1)
    return -above if is_beta(agent) else -float(_normal_quantile(above, 0))


@step
def _index(agent: Record, arm: Estimate, level: float) -> float:
    if is_beta(agent):
        count, total = with_prior(agent, arm.count, max(arm.mean, 0.0) * arm.count)
        return 1 - float(beta_quantile(count - total, total, -level, 0))
    count, total = with_prior(agent, arm.count, arm.mean * arm.count)
    return total / count + level / math.sqrt(count) if count > 0 else math.inf


def _choose(agent: Record, table: Floats, memory: Floats) -> int:
    return highest_index(agent, table, memory, _index, _level, has_prior=True)
