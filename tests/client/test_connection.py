import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
import trustme

import featsift
from featsift.endpoint import find_endpoint
from featsift_api.v1 import dataset_pb2, dataset_pb2_grpc, run_pb2, run_service_pb2, run_service_pb2_grpc


@pytest.mark.parametrize(
    ("address", "token", "tls"),
    [
        ("localhost", "of-the-home", False),
        ("127.0.0.1:1", "of-the-home", False),
        ("[::1]:1", "of-the-home", False),
        ("team.invalid:1", "", True),
        ("localhost.invalid:1", "", True),
        ("192.0.2.1:1", "", True),
    ],
)
def test_the_homes_token_stays_on_this_machine_and_others_get_tls(address, token, tls, tmp_path, monkeypatch):
    monkeypatch.setenv("FEATSIFT_HOME", str(tmp_path))
    (tmp_path / "token").write_text("of-the-home\n")
    endpoint = find_endpoint(address, None, None, None)  # connects to nothing
    assert (endpoint.token, endpoint.tls) == (token, tls)
    monkeypatch.setenv("FEATSIFT_TLS", str(int(not tls)))
    assert find_endpoint(address, None, None, None).tls != tls


def test_a_url_is_not_an_address():
    with pytest.raises(featsift.InputError, match="HOST:PORT"):
        find_endpoint("http://localhost:1", None, None, None)


def test_a_wrong_token_is_the_callers_mistake(staged):
    with featsift.Client(staged.address, "wrong") as client, pytest.raises(featsift.InputError) as error:
        client.runs()
    assert error.value.reason == "BAD_TOKEN"


def test_tls_needs_the_servers_authority_and_each_mismatch_is_explained(start_server, staged, tmp_path):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    secure = start_server(tls_cert=tmp_path / "cert.pem", tls_key=tmp_path / "key.pem")
    with featsift.Client(secure.address, secure.token, ca_file=tmp_path / "ca.pem") as client:
        assert client.runs() == []
    for server, tls, advice in [(secure, True, "authority"), (secure, False, "add --tls"), (staged, True, "--no-tls")]:
        with pytest.raises(featsift.UnavailableError, match=advice):
            featsift.Client(server.address, server.token, tls=tls).runs()


def test_a_watcher_sees_each_event_once_across_a_restart(start_server, staged_env, wine_csv, gate):
    server = start_server(env=staged_env, lease_seconds=1)
    sequences = []
    with featsift.Client(server.address, server.token) as client:
        run = client.start(wine_csv, "class", selector="unruly", params={"steps": 2, "until": str(gate)})
        for event in client.watch(run):
            sequences.append(event.sequence)
            if event.progress.best and not gate.exists():
                server.kill()
                gate.touch()
                threading.Thread(target=server.start).start()
        assert sequences == list(range(1, event.run.last_sequence + 1))
        assert (len(event.run.result.selected), event.attempt) == (3, 2)

    with featsift.Client(server.address, server.token, patience=0.1) as client:
        changes = client.watch_all()
        assert [each.id for each in next(changes)] == [run.id]
        server.kill()
        with pytest.raises(featsift.UnavailableError):
            list(changes)


class Stand(dataset_pb2_grpc.DatasetServiceServicer, run_service_pb2_grpc.RunServiceServicer):
    def GetDataset(self, request, context):
        return dataset_pb2.GetDatasetResponse()


@contextmanager
def client_of(stand):
    server = grpc.server(ThreadPoolExecutor(2))
    dataset_pb2_grpc.add_DatasetServiceServicer_to_server(stand, server)
    run_service_pb2_grpc.add_RunServiceServicer_to_server(stand, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with featsift.Client(f"127.0.0.1:{port}") as client:
            yield client
    finally:
        server.stop(None)


def test_a_create_whose_answer_is_lost_is_repeated_with_the_same_request_id():
    seen = []

    class Flaky(Stand):
        def CreateRun(self, request, context):
            seen.append(request.request_id)
            if len(seen) == 1:
                context.abort(grpc.StatusCode.UNAVAILABLE, "gone")
            return run_service_pb2.CreateRunResponse()

    with client_of(Flaky()) as client:
        client.start("@any", "y")
        client.start("@any", "y")
    assert seen[0] == seen[1] != seen[2]


@pytest.mark.parametrize(
    ("method", "given"), [("select", ["@any", "y"]), ("start", ["@any", "y"]), ("resume", ["new"])]
)
def test_ctrl_c_before_the_server_has_answered_still_cancels_the_run(method, given):
    run, cancelled, pressed = run_pb2.Run(id="new", state=run_pb2.STATE_CANCELLED), [], threading.Event()

    def interrupt(*_):
        pressed.set()
        raise KeyboardInterrupt

    class Slow(Stand):
        def CreateRun(self, request, context):
            time.sleep(0.2)  # until the caller waits
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            pressed.wait()
            return run_service_pb2.CreateRunResponse(run=run)

        def ResumeRun(self, request, context):
            return run_service_pb2.ResumeRunResponse(run=self.CreateRun(request, context).run)

        def CancelRun(self, request, context):
            cancelled.append(request.run)
            return run_service_pb2.CancelRunResponse(run=run)

        def GetRun(self, request, context):
            return run_service_pb2.GetRunResponse(run=run)

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with client_of(Slow()) as client, pytest.raises(KeyboardInterrupt):
            getattr(client, method)(*given)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert cancelled == ["new"]
