"""Uploading, finding and deleting tables."""

import threading

import grpc
import pytest

from featsift.errors import InputError, NotFoundError
from featsift_api.v1 import dataset_pb2 as api
from featsift_api.v1.dataset_pb2_grpc import DatasetServiceStub
from tests.fixtures.calls import call, connect, eventually, refusal, start_unruly


def upload(service, *parts):
    return service, DatasetServiceStub, "CreateDataset", iter(api.CreateDatasetRequest(**part) for part in parts)


def test_the_same_file_is_stored_once_and_other_options_make_another_dataset(client, wine_csv):
    first = client.upload(wine_csv)
    count = len(client.datasets())
    assert client.upload(wine_csv).id == first.id == client.dataset("wine.csv").id
    assert len(client.datasets()) == count
    assert client.upload(wine_csv, name="other", kinds={"magnesium": "category"}).id != first.id


def test_plain_rows_need_no_file(service):
    rows = {"columns": [{"name": "x", "numbers": [1.5, float("nan")]}, {"name": "y", "texts": ["a", "b"]}]}
    dataset = call(*upload(service, {"header": {"name": "rows"}}, {"rows": rows}, {"rows": rows})).dataset
    assert dataset.row_count == 4
    assert [(each.kind, each.missing_count) for each in dataset.columns] == [
        (api.KIND_NUMBER, 2),
        (api.KIND_CATEGORY, 0),
    ]


@pytest.mark.parametrize(
    "parts",
    [
        [],
        [{"chunk": b"a,b\n1,2\n"}],
        [{"header": {}}],
        [{"header": {}}, {"header": {}}],
        [{"header": {}}, {"chunk": b"a\n1\n"}, {"rows": {"columns": [{"name": "a", "numbers": [1]}]}}],
        [{"header": {}}, {"rows": {"columns": [{"name": "a", "numbers": [1]}, {"name": "b", "numbers": [1, 2]}]}}],
    ],
)
def test_a_malformed_upload_is_refused(service, parts):
    assert refusal(*upload(service, *parts)).code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("attempt", range(10))  # the cut races with the end of the stream
def test_an_abandoned_upload_leaves_nothing(service, client, attempt):
    before, never = len(client.datasets()), threading.Event()

    def parts():
        yield api.CreateDatasetRequest(header={"name": "abandoned"})
        yield api.CreateDatasetRequest(chunk=b"a,b\n1,2\n3,4\n")
        never.wait()

    with grpc.insecure_channel(service.address) as channel:
        metadata = [("authorization", f"Bearer {service.token}")]
        sending = DatasetServiceStub(channel).CreateDataset.future(parts(), metadata=metadata)
        eventually(lambda: list(service.home.glob("uploads/*")))
        sending.cancel()
        never.set()
    eventually(lambda: not list(service.home.glob("uploads/*")))
    assert len(client.datasets()) == before


def test_a_target_among_columns_of_one_name_is_refused(client, tmp_path):
    (tmp_path / "twins.csv").write_text("x,y,y\n" + "1,a,b\n2,b,a\n" * 5)
    with pytest.raises(InputError, match="several columns"):
        client.select(tmp_path / "twins.csv", "y")


def test_deleting_says_what_depends_on_a_dataset(client, wine_csv):
    dataset = client.upload(wine_csv, name="doomed", missing=["doomed"])
    run = client.wait(start_unruly(client, "@doomed"))
    with pytest.raises(InputError, match=run.id):
        client.delete_dataset("doomed")
    assert client.delete_dataset(dataset.id, force=True) == 1
    for look_up in (lambda: client.run(run), lambda: client.dataset(dataset.id)):
        with pytest.raises(NotFoundError):
            look_up()


def test_deleted_data_leaves_the_disk_and_an_upload_over_the_limit_never_reaches_it(start_server, tmp_path):
    server = start_server(max_upload_bytes=1000)
    (tmp_path / "small.csv").write_text("a-private-name,y\n1,a\n2,b\n")
    (tmp_path / "large.csv").write_text("x,y\n" + "1,a\n" * 1000)

    def stored():
        return b"".join(path.read_bytes() for path in server.home.rglob("*") if path.is_file())

    with connect(server) as client:
        dataset = client.upload(tmp_path / "small.csv")
        assert b"a-private-name" in stored()
        client.delete_dataset(dataset.id)
        assert b"a-private-name" not in stored()
        with pytest.raises(InputError, match="1,000 bytes"):
            client.upload(tmp_path / "large.csv")
        assert not client.datasets()
