"""Pairing a phone, and the devices that are paired."""

from datetime import datetime

from pydantic import BaseModel, Field

from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request


class Pairing(BaseModel):
    """A link that pairs one device."""

    url: str  # through the user's proxy, or else the same as `local_url`
    local_url: str
    expires_at: datetime


class Device(BaseModel):
    name: str
    paired_at: datetime
    seen_at: datetime


class PhoneDoor(BaseModel):
    """The phone page's listener and its devices."""

    port: int | None  # on loopback; None until a first pairing has chosen one
    public_url: str | None
    is_open: bool
    trouble: Code | None = None  # why it is not open although a device is paired
    devices: list[Device]


class GetPhoneDoor(Request[PhoneDoor]):
    pass


class PairPhone(Request[Pairing]):
    """Opens the door and makes a link that works once, for five minutes. An earlier link stops working."""

    public_url: str | None = Field(default=None, max_length=500)  # None keeps the last one, and an empty one is none


class RevokeDevice(Request[None]):
    """Ends a device's session at once. With the last device, the door closes."""

    name: str
