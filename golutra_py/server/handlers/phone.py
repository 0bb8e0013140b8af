"""Requests about the phone page's door. None is open to members, or to devices."""

from golutra_py.protocol import phone
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
def get_phone_door(engine: Engine, request: phone.GetPhoneDoor) -> phone.PhoneDoor:
    return engine.phone.describe()


@handles
async def pair_phone(engine: Engine, request: phone.PairPhone) -> phone.Pairing:
    return await engine.phone.pair(request.public_url)


@handles
async def revoke_device(engine: Engine, request: phone.RevokeDevice) -> None:
    await engine.phone.revoke(request.name)
