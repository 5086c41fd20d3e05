"""One channel to a server: the token on every call, retries, and gRPC's errors as ours."""

import logging
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import grpc

from featsift.endpoint import Endpoint
from featsift.errors import FeatsiftError, InputError, NotFoundError, UnavailableError

Answer = TypeVar("Answer")
log = logging.getLogger("featsift")

CALL_PATIENCE = 15.0  # seconds; long enough for a restart
PAUSE = 0.2

CHANNEL_OPTIONS = [
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.max_receive_message_length", -1),
    ("grpc.use_local_subchannel_pool", 1),  # or a new client inherits an old one's failure
]

ERRORS: dict[grpc.StatusCode, type[FeatsiftError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: InputError,
    grpc.StatusCode.FAILED_PRECONDITION: InputError,
    grpc.StatusCode.ALREADY_EXISTS: InputError,
    grpc.StatusCode.OUT_OF_RANGE: InputError,
    grpc.StatusCode.UNAUTHENTICATED: InputError,
    grpc.StatusCode.PERMISSION_DENIED: InputError,
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    grpc.StatusCode.CANCELLED: UnavailableError,  # how a stopping server ends its calls
}


class Connection:
    def __init__(self, endpoint: Endpoint, patience: float) -> None:
        self.endpoint = endpoint
        self.patience = patience
        self._metadata = (("authorization", f"Bearer {endpoint.token}"),) if endpoint.token else ()
        self._reached = False
        self.lost = False
        options = [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(not endpoint.local))]
        if endpoint.tls:
            credentials = grpc.ssl_channel_credentials(endpoint.authority)
            self.channel = grpc.secure_channel(endpoint.address, credentials, options)
        else:
            self.channel = grpc.insecure_channel(endpoint.address, options)

    def call(self, method: "grpc.UnaryUnaryMultiCallable[Any, Answer]", request: Any) -> Answer:
        return self.retrying(lambda: self.call_once(method, request))

    def call_once(self, method: Callable[..., Answer], request: Any) -> Answer:
        try:
            answer = method(request, metadata=self._metadata)
        except grpc.RpcError as error:
            raise self._translate(error) from None
        self._reached = True
        return answer

    def retrying(self, attempt: Callable[[], Answer]) -> Answer:
        deadline = None
        while True:
            try:
                return attempt()
            except UnavailableError as error:
                deadline = deadline or time.monotonic() + min(self.patience, CALL_PATIENCE)
                self._pause(error, deadline)

    def pages(self, method: "grpc.UnaryUnaryMultiCallable[Any, Answer]", request: Any) -> Iterator[Answer]:
        while True:
            page: Any = self.call(method, request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def stream(self, method: "grpc.UnaryStreamMultiCallable[Any, Answer]", request: Any) -> Iterator[Answer]:
        call = method(request, metadata=self._metadata)
        try:
            for message in call:
                self._reached = True
                yield message
        except grpc.RpcError as error:
            raise self._translate(error) from None
        finally:
            call.cancel()

    def following(self, subscribe: Callable[[], Iterator[Answer]]) -> Iterator[Answer]:
        """A stream's messages, subscribing again after each cut."""
        deadline = 0.0
        while True:
            try:
                for message in subscribe():
                    deadline, self.lost = 0.0, False
                    yield message
                return
            except UnavailableError as error:
                if not deadline and self._reached:
                    log.warning("lost the server at %s; reconnecting", self.endpoint.address)
                deadline, self.lost = deadline or time.monotonic() + self.patience, True
                self._pause(error, deadline)

    def _pause(self, error: UnavailableError, deadline: float) -> None:
        # A server that has never answered is more likely a wrong address than a restart.
        if not self._reached or time.monotonic() >= deadline:
            raise error
        time.sleep(PAUSE)

    def _translate(self, error: grpc.RpcError) -> FeatsiftError:
        kind, message, reason = ERRORS.get(error.code(), FeatsiftError), error.details() or "", _reason(error)
        if kind is UnavailableError and not reason:
            return UnavailableError(self._unreachable(message), reason="UNREACHABLE")
        self._reached = True
        return kind(message or error.code().name, reason=reason or error.code().name)

    def _unreachable(self, details: str) -> str:
        address, details = self.endpoint.address, details.lower()
        is_plain = "wrong_version" in details  # older gRPC blames the certificate for that too
        if ("certificate" in details or "verification" in details) and not is_plain:
            advice = "its certificate is not trusted for that name; name its authority with --ca-file"
        elif "resolv" in details or "dns" in details:
            advice = "no host has that name"
        elif self._reached or "refused" in details or "timed out" in details:
            advice = "is `featsift serve` running there?"
        elif self.endpoint.tls:
            advice = "TLS failed; if the server has none, add --no-tls"
        else:
            advice = "if the server uses TLS, add --tls or --ca-file"
        return f"cannot reach a server at {address}: {advice}"


def _reason(error: grpc.RpcError) -> str:
    from google.rpc.error_details_pb2 import ErrorInfo
    from grpc_status import rpc_status

    status, info = rpc_status.from_call(error), ErrorInfo()
    return str(info.reason) if status and any(detail.Unpack(info) for detail in status.details) else ""
