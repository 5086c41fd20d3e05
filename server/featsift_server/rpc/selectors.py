"""SelectorService."""

from dataclasses import dataclass

from featsift_api.v1 import selector_pb2 as api
from featsift_server.rpc.messages import to_message
from featsift_server.service import Service


@dataclass(frozen=True)
class Selectors:
    service: Service

    async def ListSelectors(self, request: api.ListSelectorsRequest, _: object) -> api.ListSelectorsResponse:
        found = await self.service.checking(lambda: self.service.errands.ask_promptly("catalogue", name=request.name))
        return to_message(api.ListSelectorsResponse, found)
