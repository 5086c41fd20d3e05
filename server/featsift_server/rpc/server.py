"""Listening, and stopping in good order."""

import asyncio
import ipaddress
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import grpc

from featsift_api.v1 import dataset_pb2_grpc, output_pb2_grpc, run_service_pb2_grpc, selector_pb2_grpc, series_pb2_grpc
from featsift_server.config import Config
from featsift_server.errors import Invalid, Unavailable
from featsift_server.rpc.datasets import Datasets
from featsift_server.rpc.gate import Gate, Observer
from featsift_server.rpc.outputs import Outputs
from featsift_server.rpc.runs import Runs
from featsift_server.rpc.selectors import Selectors
from featsift_server.rpc.series import Series
from featsift_server.runs.pool import Pool
from featsift_server.service import Service

log = logging.getLogger(__name__)
SERVICES: dict[str, tuple[Any, Any]] = {
    "featsift_api.v1.DatasetService": (dataset_pb2_grpc.add_DatasetServiceServicer_to_server, Datasets),
    "featsift_api.v1.OutputService": (output_pb2_grpc.add_OutputServiceServicer_to_server, Outputs),
    "featsift_api.v1.RunService": (run_service_pb2_grpc.add_RunServiceServicer_to_server, Runs),
    "featsift_api.v1.SelectorService": (selector_pb2_grpc.add_SelectorServiceServicer_to_server, Selectors),
    "featsift_api.v1.SeriesService": (series_pb2_grpc.add_SeriesServiceServicer_to_server, Series),
}
OPTIONS = [
    ("grpc.so_reuseport", 0),  # else a second server binds the same port without an error
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),  # an idle watcher's pings are welcome
]
GRACE_SECONDS = 0.5


@asynccontextmanager
async def serving(config: Config, pool: Pool) -> AsyncIterator[str]:
    """The address of a running server. On leaving, its runs are handed back before its streams are cut."""
    _refuse_to_expose(config)
    async with AsyncExitStack() as stack:
        service = Service(config, pool)
        stack.push_async_callback(service.close)
        observe: Observer | None = None
        if config.metrics_port is not None:
            from featsift_server.metrics import exposing

            observe = stack.enter_context(exposing(service))
        server = grpc.aio.server(interceptors=[Gate(config, observe)], options=OPTIONS)
        for add, servicer in SERVICES.values():
            add(servicer(service), server)
        health = await _add_standard_services(server) if not config.embedded else None
        address = _listen(server, config)
        service.start()
        stack.push_async_callback(server.stop, GRACE_SECONDS)
        if config.embedded:  # nobody is left to serve, and at Python's exit no thread can be started
            stack.callback(service.dispatcher.stop)
        else:
            stack.push_async_callback(asyncio.to_thread, service.dispatcher.stop)
        if health:
            stack.push_async_callback(health.enter_graceful_shutdown)
        await server.start()
        log.info("listening", extra={"address": address, "server": service.owner.id, "workers": config.workers})
        yield address
        log.info("stopping")


async def _add_standard_services(server: grpc.aio.Server) -> Any:
    from grpc_health.v1 import health, health_pb2, health_pb2_grpc
    from grpc_reflection.v1alpha import reflection

    servicer = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(servicer, server)
    for name in ("", *SERVICES):
        await servicer.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([*SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    return servicer


def _refuse_to_expose(config: Config) -> None:
    host, _, port = config.listen.rpartition(":")
    is_local = host == "localhost" or config.listen.startswith("unix:")
    if not config.listen.startswith("unix:") and not (host and port.isdigit() and int(port) < 65536):
        raise Invalid("BAD_ADDRESS", f'cannot listen on "{config.listen}"; give HOST:PORT')
    with suppress(ValueError):
        is_local = ipaddress.ip_address(host.strip("[]")).is_loopback
    if not (is_local or config.tls or config.tls_by_proxy):
        message = "beyond loopback, tokens and tables need TLS: give --tls-cert and --tls-key, or --tls-by-proxy"
        raise Invalid("TLS_REQUIRED", message)


def _listen(server: grpc.aio.Server, config: Config) -> str:
    try:
        if config.tls:
            certificate, key = config.tls
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, "")  # gRPC gives no reason
            credentials = grpc.ssl_server_credentials([(key.read_bytes(), certificate.read_bytes())])
            port = server.add_secure_port(config.listen, credentials)
        else:
            port = server.add_insecure_port(config.listen)
    except OSError as error:
        raise Invalid("BAD_CERTIFICATE", f"cannot use the TLS certificate and key: {error}") from None
    except RuntimeError:
        raise Unavailable("CANNOT_LISTEN", f"cannot listen on {config.listen}; is another program using it?") from None
    return config.listen if config.listen.startswith("unix:") else f"{config.listen.rpartition(':')[0]}:{port}"
