"""How large an experiment may be. Limits refuse specs; they never change numbers."""

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from engine.spec.errors import SpecError


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True)

    arms: PositiveInt = Field(default=100_000, description="arms in a problem, copies included")
    states: PositiveInt = Field(default=5_000, description="states of an arm")
    sparse_states: PositiveInt = Field(default=100_000, description="states of a sparse Markov arm")
    features: PositiveInt = Field(default=1_000, description="features in a context")
    policies: PositiveInt = Field(default=64, description="policies in a case")
    cases: PositiveInt = Field(default=2_000, description="cases in a sweep")
    checkpoints: PositiveInt = Field(default=10_000, description="checkpoints in a series")
    result_values: PositiveInt = Field(default=50_000_000, description="numbers in the results")
    cpu_seconds: PositiveInt = Field(default=86_400, description="estimated CPU seconds")
    memory_bytes: PositiveInt = Field(default=4 * 2**30, description="bytes of a worker's memory")
    disk_bytes: PositiveInt = Field(default=16 * 2**30, description="bytes in the database")

    def check(self, limit: str, amount: float, *path: str | int) -> None:
        """Refuse the field at `path` if `amount` is past the limit of that name."""
        allowed = getattr(self, limit)
        if amount > allowed:
            detail = (
                f"This needs {amount:,.0f} {Limits.model_fields[limit].description}, and the limit "
                f"is {allowed:,}. Ask for less, or raise MANYARMS_MAX_{limit.upper()}"
            )
            raise SpecError.at(*path, detail=detail)


# For experiments that were accepted, perhaps under other limits than today's.
UNLIMITED = Limits.model_validate(dict.fromkeys(Limits.model_fields, 2**62))
