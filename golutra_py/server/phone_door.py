"""The phone page's door, which is open while a device is paired or a link is unspent."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from datetime import UTC, datetime

from starlette.types import ASGIApp

from golutra_py.phone.keys import Keys
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import PhoneChanged
from golutra_py.protocol.phone import Device, Pairing, PhoneDoor
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tcp import is_free
from golutra_py.server.phone_listener import PhoneListener, free_port
from golutra_py.storage.devices import DoorAddress
from golutra_py.storage.store import Store

LOOK_EVERY_S = 2.0
_PUBLIC_URL = re.compile(r"https://((?:[a-z0-9_-]+\.)*[a-z0-9_-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")


def origin_of(public_url: str) -> str:
    """Return the address as a browser names it in `Origin`, or refuse it."""
    match = _PUBLIC_URL.fullmatch(public_url.lower())
    if not (match and 0 < (port := int(match[2] or 443)) < 2**16):
        raise RefusedError(Phrase.BAD_PUBLIC_URL.code())
    return f"https://{match[1]}" + ("" if port == 443 else f":{port}")


class Door:
    """Opens and closes the listener as keys come and go."""

    def __init__(self, store: Store, make_page: Callable[[Keys], ASGIApp]) -> None:
        """`make_page` is called in a thread, when the door first opens."""
        self.keys = Keys(store)
        self._store = store
        self._make_page = make_page
        self._page: ASGIApp | None = None
        self._listener: PhoneListener | None = None
        self._trouble: Code | None = None
        self._moving = asyncio.Lock()
        self._in_use = asyncio.Event()
        self._watching = asyncio.create_task(self._watch())

    @property
    def is_active(self) -> bool:
        return self.keys.has_link or bool(self._store.devices.all())

    def describe(self) -> PhoneDoor:
        address = self._store.devices.address()
        return PhoneDoor(
            port=address.port if address else None,
            public_url=address.public_url if address else None,
            is_open=self._listener is not None,
            trouble=self._trouble,
            devices=[
                Device(name=one.name, paired_at=_moment(one.paired_at), seen_at=_moment(one.seen_at))
                for one in self._store.devices.all()
            ],
        )

    def link_to(self, key: str | None) -> str | None:
        """Return the page's address for an entry of the attention list or for the list, if a device is paired."""
        if not self._store.devices.all():
            return None
        return self.keys.address.url + (f"/needs/{key}" if key else "/")

    async def pair(self, public_url: str | None) -> Pairing:
        """Open the door and make a link. The secret is its fragment, which a browser sends to no proxy."""
        given = origin_of(public_url.strip()) if public_url and public_url.strip() else None
        async with self._moving:
            last = self._store.devices.address()
            port = last.port if last and (self.is_active or self._listener or is_free(last.port)) else free_port()
            address = DoorAddress(port, last.public_url if last and public_url is None else given)
            self._in_use.set()
            with self._store.transaction():
                self._store.devices.save_address(address)
                self._store.publish(PhoneChanged())
            await self._open()
            if self._trouble:
                raise RefusedError(self._trouble)
            secret, ends_at = self.keys.new_link()
        path = f"/pair#{secret}"
        return Pairing(url=address.url + path, local_url=address.local_url + path, expires_at=_moment(ends_at))

    async def revoke(self, name: str) -> None:
        self.keys.revoke(name)
        await self._follow_keys()

    async def close(self) -> None:
        async with self._moving:
            self._watching.cancel()
            if self._listener:
                self.keys.shut()
                await self._shut()

    async def _watch(self) -> None:
        """Close the door when a link lapses, and try a taken port again."""
        while True:
            await self._follow_keys()
            if self.is_active:
                await asyncio.sleep(LOOK_EVERY_S)
            else:
                self._in_use.clear()
                await self._in_use.wait()

    async def _follow_keys(self) -> None:
        async with self._moving:
            await (self._open() if self.is_active else self._shut())

    async def _open(self) -> None:
        if self._listener:
            return
        self._page = self._page or await asyncio.to_thread(self._make_page, self.keys)
        port, listener = self.keys.address.port, None
        with contextlib.suppress(OSError):
            listener = PhoneListener(self._page, port)
        self._become(listener, None if listener else Phrase.PHONE_PORT_TAKEN.code(port=port))

    async def _shut(self) -> None:
        if self._listener:
            await self._listener.close()
        self._become(None, None)

    def _become(self, listener: PhoneListener | None, trouble: Code | None) -> None:
        if (listener, trouble) != (self._listener, self._trouble):
            self._listener, self._trouble = listener, trouble
            self._store.publish(PhoneChanged())


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
