"""What every call passes: its token is checked, its errors become status codes, and it is logged and counted."""

import asyncio
import hmac
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

import grpc
from google.protobuf.any_pb2 import Any as Detail
from google.rpc import error_details_pb2, status_pb2

from featsift_server import errors
from featsift_server.config import Config

log = logging.getLogger(__name__)
CODES = {
    errors.Invalid: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFound: grpc.StatusCode.NOT_FOUND,
    errors.Conflict: grpc.StatusCode.FAILED_PRECONDITION,
    errors.OverLimit: grpc.StatusCode.OUT_OF_RANGE,
    errors.Unavailable: grpc.StatusCode.UNAVAILABLE,
    errors.Exhausted: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.Unauthenticated: grpc.StatusCode.UNAUTHENTICATED,
    errors.Forbidden: grpc.StatusCode.PERMISSION_DENIED,
}
OPEN_TO_ALL = "/grpc.health.v1.Health/"
# None of these changes anything, or gives out a table's rows.
READ_ONLY = ("Get", "List", "Watch", "RenderReport", "ServerReflectionInfo")
# A message travels twice in the trailers, escaped, and clients refuse trailers of over 8 KB.
LONGEST_MESSAGE_BYTES = 1500

Observer = Callable[[str, str, float], None]  # a call's method, status code and seconds


class Gate(grpc.aio.ServerInterceptor):
    def __init__(self, config: Config, observe: Observer | None) -> None:
        self._config, self._observe = config, observe

    async def intercept_service(self, continuation: Callable[..., Awaitable[Any]], handler_call_details: Any) -> Any:
        call, handler = handler_call_details, await continuation(handler_call_details)
        if handler is None or call.method.startswith(OPEN_TO_ALL):
            return handler
        shape = "_".join(
            "stream" if each else "unary" for each in (handler.request_streaming, handler.response_streaming)
        )
        method = getattr(handler, shape)

        async def answer(request: Any, context: Any) -> Any:
            async with self._guarding(call, context):
                return await method(request, context)

        async def stream(request: Any, context: Any) -> None:
            async with self._guarding(call, context), aclosing(method(request, context)) as responses:
                async for response in responses:
                    await context.write(response)

        return handler._replace(**{shape: stream if handler.response_streaming else answer})

    @asynccontextmanager
    async def _guarding(self, call: Any, context: Any) -> AsyncIterator[None]:
        method, code, start = call.method.rpartition("/")[2], grpc.StatusCode.OK, time.monotonic()
        try:
            self._admit(method, dict(call.invocation_metadata).get("authorization", ""))
            yield
        except (asyncio.CancelledError, grpc.aio.InternalError):  # the second is a write to a client that has left
            code = grpc.StatusCode.CANCELLED
            raise asyncio.CancelledError from None
        except errors.RequestError as error:
            code = CODES[type(error)]
            await _abort(context, code, error.reason, str(error))
        except Exception as error:
            code = grpc.StatusCode.INTERNAL
            log.exception("call failed", extra={"method": method})
            await _abort(context, code, "INTERNAL", f"the server failed with {type(error).__name__}; see its log")
        finally:
            seconds = time.monotonic() - start
            is_routine = code is grpc.StatusCode.OK and method.startswith(READ_ONLY)
            about = {"method": method, "code": code.name, "seconds": round(seconds, 4)}
            log.log(logging.DEBUG if is_routine else logging.INFO, "call", extra=about)
            if self._observe:
                self._observe(method, code.name, seconds)

    def _admit(self, method: str, authorization: str) -> None:
        scheme, _, token = authorization.partition(" ")
        given = token.encode(errors="replace") if scheme.lower() == "bearer" else b""
        full, *read_only = (
            hmac.compare_digest(given, known.encode()) for known in (self._config.token, *self._config.read_tokens)
        )
        if not given:
            raise errors.Unauthenticated("NO_TOKEN", "the server needs a token; set FEATSIFT_TOKEN")
        if not full and not any(read_only):
            raise errors.Unauthenticated("BAD_TOKEN", "the server does not know this token; check FEATSIFT_TOKEN")
        if not full and not method.startswith(READ_ONLY):
            raise errors.Forbidden("READ_ONLY_TOKEN", f"this token is read-only, so it cannot call {method}")


async def _abort(context: Any, code: grpc.StatusCode, reason: str, message: str) -> None:
    message = message.encode(errors="replace")[:LONGEST_MESSAGE_BYTES].decode(errors="ignore")
    detail = Detail()
    detail.Pack(error_details_pb2.ErrorInfo(reason=reason[:63], domain="featsift"))
    status = status_pb2.Status(code=code.value[0], message=message, details=[detail])
    await context.abort(code, message, (("grpc-status-details-bin", status.SerializeToString()),))
