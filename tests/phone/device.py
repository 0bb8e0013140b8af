"""A device without a browser, and dialogs for scripted members to show it."""

import re
import uuid
from dataclasses import replace

import httpx2

from golutra_py.agents.observations import QuestionKind, ShownQuestion
from golutra_py.protocol.attention import ListAttention
from golutra_py.protocol.models import Option
from golutra_py.protocol.phone import PairPhone
from tests.rig.scripted_runner import BUSY

VERDICTS = (
    Option(label="Yes", effect="once"),
    Option(label="Yes, and do not ask again", effect="always"),
    Option(label="No", effect="refuse"),
)


class Device(httpx2.AsyncClient):
    def __init__(self, link):
        self.link, self.origin, self.token = link, link.partition("/pair")[0], ""
        super().__init__(base_url=self.origin, trust_env=False, verify=False, timeout=30)

    async def submit(self, path, headers=None, **fields):
        fields = {"token": self.token, "once": uuid.uuid4().hex} | fields
        return await self.post(path, data=fields, headers={"Origin": self.origin} | (headers or {}))

    async def pair(self, name="phone"):
        assert (await self.submit("/pair", link=self.link, name=name)).status_code == 303

    async def read(self, path):
        response = await self.get(path)
        assert response.status_code == 200, response.text
        if token := re.search(r'name="token" value="(\w+)"', response.text):
            self.token = token[1]
        return response.text


async def new_device(office):
    return Device((await office.call(PairPhone())).local_url)


async def ask(office, name, text, kind=QuestionKind.PERMISSION, options=VERDICTS, **more):
    """Have a member show a dialog, whose id is `asked`, and return its entry."""
    question = ShownQuestion(kind, text, options=options, **more)
    office.runner(name).set_state(replace(BUSY, question=question, question_id="asked", obstacle=kind.code()))
    await office.rest()
    return next(one for one in await office.call(ListAttention()) if one.member and one.member.name == name)
