"""The keys to the phone page: one pairing link at a time, and a session for each device."""

import contextlib
import hashlib
import itertools
import secrets
import sqlite3
import time
from collections import deque

from golutra_py.protocol.errors import ForbiddenError, NotFoundError, RefusedError
from golutra_py.protocol.events import PhoneChanged
from golutra_py.protocol.limits import NAME_CHARS
from golutra_py.protocol.models import fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.devices import DoorAddress, StoredDevice
from golutra_py.storage.store import Store

LINK_S = 300
GUESSES = 10
GUESSES_WITHIN_S = 60
_SEEN_EVERY_S = 60


class WrongLinkError(ForbiddenError):
    """The pairing link is spent, too old, or was never made."""


class TooManyGuessesError(RefusedError):
    http_status = 429


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Keys:
    """Makes and recognises the secrets, of which it keeps only hashes. The link is never stored."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._link_hash = ""
        self._link_ends_at = 0.0
        self._wrong_at: deque[float] = deque(maxlen=GUESSES)
        self._is_shut = False

    @property
    def address(self) -> DoorAddress:
        address = self._store.devices.address()
        assert address, "the door has an address before it has a key"
        return address

    @property
    def has_link(self) -> bool:
        return time.time() < self._link_ends_at

    def new_link(self) -> tuple[str, float]:
        """Return the secret of a link that replaces the last one, and the time at which it ends."""
        secret = secrets.token_urlsafe(24)
        self._link_hash, self._link_ends_at = hashed(secret), time.time() + LINK_S
        self._wrong_at.clear()
        return secret, self._link_ends_at

    def pair(self, secret: str, name: str) -> str:
        """Spend the link, and return the new device's session. Wrong guesses hold up pairing, and nothing else."""
        now = time.time()
        if len(self._wrong_at) == GUESSES and now - self._wrong_at[0] < GUESSES_WITHIN_S:
            raise TooManyGuessesError
        if not (self.has_link and secrets.compare_digest(hashed(secret), self._link_hash)):
            self._wrong_at.append(now)
            raise WrongLinkError
        session = secrets.token_urlsafe(32)
        with self._store.transaction():
            self._store.devices.add(self._unused(name), hashed(session), now)
            self._store.publish(PhoneChanged())
        self._link_ends_at = 0
        return session

    def admits(self, session: str) -> bool:
        """Say whether this is a paired device's session, and note that the device was seen."""
        device = None if self._is_shut else self._store.devices.with_session(hashed(session))
        if device and time.time() - device.seen_at >= _SEEN_EVERY_S:
            with contextlib.suppress(sqlite3.OperationalError):  # the page must open on a full disk
                self._store.devices.note_seen(device, time.time())
                self._store.publish(PhoneChanged())
        return device is not None

    def revoke(self, name: str) -> None:
        if not (device := self._named(name)):
            raise NotFoundError(Phrase.NO_SUCH_DEVICE.code(name=name))
        with self._store.transaction():
            self._store.devices.delete(device)
            self._store.publish(PhoneChanged())

    def shut(self) -> None:
        """Admit nobody any more, since the engine stops. That ends the live streams."""
        self._is_shut, self._link_ends_at = True, 0
        self._store.publish(PhoneChanged())

    def _named(self, name: str) -> StoredDevice | None:
        return next((one for one in self._store.devices.all() if fold_name(one.name) == fold_name(name)), None)

    def _unused(self, wish: str) -> str:
        # A leading dash would make it an option of `phone revoke`.
        name = " ".join("".join(filter(str.isprintable, wish)).split()).lstrip("- ")[:NAME_CHARS].strip() or "phone"
        numbered = (f"{name}-{number}" for number in itertools.count(2))
        return next(one for one in itertools.chain([name], numbered) if not self._named(one))
