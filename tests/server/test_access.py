"""Tokens, TLS, private files, and what an operator sees."""

import json
import socket
import stat
import subprocess
import urllib.request

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from benchmarks.serving import FEATSIFT
from featsift.errors import FeatsiftError
from featsift_api.v1 import dataset_pb2, output_pb2, run_service_pb2, selector_pb2, series_pb2
from tests.fixtures.calls import call, connect, eventually

METHODS = [
    f"/{service.full_name}/{method.name}"
    for module in (dataset_pb2, output_pb2, run_service_pb2, selector_pb2, series_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]


def status_of(server, method, token):
    """An empty message is a valid request of any type, and on the wire every call is a stream."""
    with grpc.insecure_channel(server.address) as channel:
        metadata = [("authorization", f"Bearer {token}")] if token else []
        try:
            next(channel.stream_stream(method)(iter([b""]), metadata=metadata))
        except grpc.RpcError as error:
            return error.code()
    return grpc.StatusCode.OK


@pytest.mark.parametrize("token", ["", "wrong"])
def test_every_call_but_health_needs_the_token(server, token):
    methods = [*METHODS, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"]
    assert {status_of(server, method, token) for method in methods} == {grpc.StatusCode.UNAUTHENTICATED}
    health = call(server, health_pb2_grpc.HealthStub, "Check", health_pb2.HealthCheckRequest(), token="wrong")
    assert health.status == health_pb2.HealthCheckResponse.SERVING


def test_a_read_only_token_changes_nothing_and_gets_no_rows(server):
    token = (server.home / "read-token").read_text().strip()
    denied = {method for method in METHODS if status_of(server, method, token) == grpc.StatusCode.PERMISSION_DENIED}
    assert " ".join(sorted(method.rpartition("/")[2] for method in denied)) == (
        "CancelRun CreateDataset CreateRun DeleteDataset DeleteRun DeleteSeries ExportModel Predict ResumeRun "
        "Transform UndoPeriod"
    )


def test_reflection_lists_the_services(server):
    request = iter([reflection_pb2.ServerReflectionRequest(list_services="")])
    (answer,) = call(server, reflection_pb2_grpc.ServerReflectionStub, "ServerReflectionInfo", request)
    assert {each.name for each in answer.list_services_response.service} >= {each.split("/")[1] for each in METHODS}


def test_the_home_is_private(server, wine_csv):
    with connect(server) as client:
        client.upload(wine_csv)
    paths = [server.home, *server.home.iterdir()]
    assert {"featsift.db", "token", "uploads"} <= {path.name for path in paths}
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)


def test_tls_and_metrics(start_server, tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = start_server(tls_cert=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem", metrics_port=port)
    with connect(server, ca_file=tmp_path / "ca.pem") as client:
        assert client.runs() == []
    with connect(server) as client, pytest.raises(FeatsiftError, match="cannot reach"):
        client.runs()
    metrics = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}").read()
    assert b'featsift_calls_total{code="OK",method="ListRuns"} 1.0' in metrics
    assert b'featsift_runs{state="queued"} 0.0' in metrics


def test_logs_are_json_and_hold_no_secret(service, client, wine_csv):
    client.upload(wine_csv)
    status_of(service, METHODS[0], "a-wrong-token")
    eventually(lambda: "UNAUTHENTICATED" in service.log.read_text())  # it is logged after the refusal is sent
    log = service.log.read_text()
    assert any(json.loads(line).get("code") == "UNAUTHENTICATED" for line in log.splitlines() if "noise" not in line)
    assert not any(secret in log for secret in (service.token, "a-wrong-token", "pg-secret"))


@pytest.mark.parametrize(
    ("flags", "url", "status", "words"),
    [
        (["--listen", "0.0.0.0:0"], "", 2, "--tls-by-proxy"),
        (["--listen", "{address}"], "", 1, "is another program using it?"),
        ([], "mysql://user:pg-secret@localhost/db", 2, "postgresql://"),
        ([], "postgresql://user:pg-secret@/db?host={home}", 1, "the database cannot be used"),
    ],
)
def test_a_server_that_cannot_start_says_why_in_one_line(server, flags, url, status, words):
    command = [FEATSIFT, "serve", "--listen", "127.0.0.1:0", *(flag.format(**vars(server)) for flag in flags)]
    env = server.env | {"FEATSIFT_DATABASE_URL": url.format(**vars(server))}
    ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (status, 1), ended.stderr
    assert words in ended.stderr
    assert "pg-secret" not in ended.stderr
