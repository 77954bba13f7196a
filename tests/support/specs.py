"""Small experiments whose results fill every kind of chart and table."""

from tests.support.client import TINY, Json

# Each would do harm if it were read as markup, a formula, an expression or an object's key.
AWKWARD_LABELS = ['=1+1 <b id="x">&', r"[red]a|b_%\"'", "constructor"]

SWEEP: Json = {
    "name": "a small sweep",
    "problem": {"type": "stochastic", "arms": [0.6, 0.8, 0.1]},
    "policies": ["ucb1", "mli"],
    "horizon": 2000,
    "runs": 20,
    "seed": 1,
    "checkpoints": 30,
    "sweep": {"problem.use_duration": [1, 3, 6]},
}
AWKWARD: Json = TINY | {
    "name": AWKWARD_LABELS[0],
    "problem": {"arms": [{"type": "bernoulli", "p": 0.5, "name": name} for name in AWKWARD_LABELS]},
    "policies": [{"type": "ucb1", "label": label} for label in AWKWARD_LABELS],
    "sweep": {"problem.arms.0.p": [0.1, 0.9]},
}
# The second arm pays nothing at first and 10 ever after, which the myopic policy never learns:
# it earns 1/(1 − β) = 2, against the optimum's 10·β/(1 − β) = 10.
PATIENCE_PAYS: Json = {
    "name": "patience pays",
    "mode": "solve",
    "problem": {
        "type": "markov",
        "discount": 0.5,
        "arms": [
            {"name": "steady", "transitions": [[1]], "rewards": [1]},
            {"name": "slow", "transitions": [[0, 1], [0, 1]], "rewards": [0, 10]},
        ],
    },
    "policies": ["gittins", "myopic"],
}
