"""Chunks run in an order of their own, can save a long run, and say when they compile."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("chunks", sa.Column("turn", sa.Double(), nullable=False, server_default="0"))
    op.add_column("chunks", sa.Column("is_compiling", sa.Boolean()))
    op.drop_index("ix_chunks_state", "chunks")
    op.create_index("ix_chunks_state", "chunks", ["state", "experiment_id", "turn", "number"])
    op.create_table(
        "saved_runs",
        sa.Column("experiment_id", sa.String(32), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["experiment_id", "number"],
            ["chunks.experiment_id", "chunks.number"],
            ondelete="CASCADE",
        ),
    )
