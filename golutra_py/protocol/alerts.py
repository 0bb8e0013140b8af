"""The services to which the engine sends alerts. An address is a secret, so no answer holds one."""

from pydantic import BaseModel, Field

from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request


class AlertService(BaseModel):
    name: str  # its address's scheme and four letters that tell it from others
    with_text: bool  # its alerts also hold what was asked, and tasks' titles
    unsent: int
    failure: Code | None  # of its last try


class AddAlertService(Request[AlertService]):
    """Adds an address in Apprise's form, or changes `with_text` of a known one."""

    url: str = Field(max_length=4000, repr=False)
    with_text: bool = False


class ListAlertServices(Request[list[AlertService]]):
    pass


class TryAlertServices(Request[list[AlertService]]):
    """Sends an alert to each now, and answers when all have been tried."""


class RemoveAlertService(Request[None]):
    name_or_url: str = Field(max_length=4000, repr=False)
