"""Notes, each said once for all the cases, policies or arms that it holds for."""

from collections.abc import Iterable, Iterator

from service.outline import Outline, Remark, remarks, solved_arms
from service.tables.building import CaseRows, Row, ShownCase


class NoteRows(CaseRows):
    def __init__(self, outline: Outline) -> None:
        super().__init__(outline, "Notes", self._own_rows)
        self._unsaid = outline.survey.shared_remarks

    def add(self, shown: ShownCase, limit: int) -> None:
        keys = ["all so far" if shown.outline.is_partial else "all"] * len(shown.outline.parameters)
        self.add_rows(keys, _rows(shown, self._unsaid), limit)
        self._unsaid = {}
        super().add(shown, limit)

    def _own_rows(self, shown: ShownCase) -> Iterator[Row]:
        shared = shown.outline.survey.shared_remarks
        return _rows(shown, (own for own in remarks(shown.case) if own not in shared))


def _rows(shown: ShownCase, made: Iterable[Remark]) -> Iterator[Row]:
    labels = shown.labels
    subjects: dict[tuple[str, str], dict[str, None]] = {}
    for kind, name, note in made:
        if kind != "policy" or name in labels:
            subjects.setdefault((kind, note), {})[name] = None
    counts = {"policy": len(shown.case.policies), "arm": len(solved_arms(shown.case))}
    for (kind, note), names in subjects.items():
        is_general = 1 < len(names) == counts.get(kind)
        yield {"about": f"every {kind}" if is_general else ", ".join(names) or None, "note": note}
