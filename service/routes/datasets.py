"""Files of measurements, for `trace` arms."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response

from engine.schema import Name
from service.bodies import DatasetList, DatasetSummary
from service.dependencies import Id, Service
from service.intake import CsvBody, digest
from service.paging import PageSize, PageToken, page_of
from service.problems import Problem, documented
from worker.store import datasets
from worker.store.datasets import DatasetInUseError, DatasetRecord
from worker.store.tables import ID

router = APIRouter(prefix="/v1/datasets", tags=["datasets"], responses=documented(422))

_FILE = {"schema": {"type": "string"}, "example": "wifi,lte\n21.5,48.0\n19.0,52.5\n80.2,47.1\n"}
TAKES_CSV = {"requestBody": {"required": True, "content": {"text/csv": _FILE}}}


def _find(service: Service, dataset_id: Id) -> DatasetRecord:
    if ID.fullmatch(dataset_id) and (record := datasets.find(service.database, dataset_id)):
        return record
    raise Problem(404, "No dataset has this id. GET /v1/datasets lists them")


FoundDataset = Annotated[DatasetRecord, Depends(_find)]


@router.post("", status_code=201, responses=documented(413, 415), openapi_extra=TAKES_CSV)
async def upload_dataset(
    service: Service,
    body: CsvBody,
    response: Response,
    name: Name | None = None,
    decimal: Literal[".", ","] | None = None,
) -> DatasetSummary:
    """Store a CSV file with a column for each arm and its rows in time order.

    Give `decimal` if the file leaves open which mark it uses. The same file under the same name
    gives the same dataset again.
    """

    def store() -> DatasetRecord:
        from engine.measurements import MeasurementsError, read_measurements  # slow to import

        try:
            dataset, notes = read_measurements(body, decimal)
        except MeasurementsError as error:
            raise Problem(422, str(error)) from None
        return datasets.add(service.database, name, dataset, notes)

    record = await digest(service, body, store)
    response.headers["Location"] = f"/v1/datasets/{record.id}"
    return DatasetSummary.of(record)


@router.get("")
def list_datasets(
    service: Service, page_size: PageSize = 50, page_token: PageToken = ""
) -> DatasetList:
    """Newest first."""
    records, token = page_of(partial(datasets.newest, service.database), page_token, page_size)
    return DatasetList(items=list(map(DatasetSummary.of, records)), next_page_token=token)


@router.get("/{id}", responses=documented(404))
async def get_dataset(record: FoundDataset) -> DatasetSummary:
    return DatasetSummary.of(record)


@router.delete("/{id}", status_code=204, responses=documented(404, 409))
def delete_dataset(service: Service, record: FoundDataset) -> None:
    """Remove a dataset, unless a stored experiment needs it to run or to be replayed."""
    try:
        datasets.delete(service.database, record.id)
    except DatasetInUseError as error:
        detail = f"First delete the experiments that read it, such as {', '.join(error.readers)}"
        raise Problem(409, detail) from None
