"""The installed official Python client against `forge hub serve`: a sampled answer in each mode that its era has.

Usage: python hub.py PATH-TO-FORGE
"""

import asyncio
import contextlib
import json
import logging
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import mcp
from mcp import types
from mcp.client.streamable_http import streamable_http_client

LEGACY, MODERN = "2025-11-25", "2026-07-28"


class Complaints(logging.Handler):
    """The clients only log some faults of a server, such as a wrong status at the end of a session."""

    def __init__(self):
        super().__init__(logging.WARNING)
        self.messages = []

    def emit(self, record):
        self.messages.append(record.getMessage())


@contextlib.asynccontextmanager
async def connect(url, expected, **options):
    if version("mcp").startswith("1."):
        async with streamable_http_client(url) as (read, write, _), mcp.ClientSession(read, write, **options) as client:
            assert (await client.initialize()).protocolVersion == expected
            yield client
    else:
        async with mcp.Client(url, **options, **({"mode": "legacy"} if expected == LEGACY else {})) as client:
            assert client.protocol_version == expected
            yield client


async def call(client, tool, **arguments):
    result = (await client.call_tool(tool, arguments)).model_dump(by_alias=True)
    assert not result["isError"], result
    return result["content"][0]["text"]


async def sample(_context, _parameters):
    return types.CreateMessageResult(role="assistant", model="m", content=types.TextContent(type="text", text="8081"))


async def converse(url, revision):
    question = {"target": "api", "question": "Which port?", "from": "web"}
    async with connect(url, revision) as web, connect(url, revision, sampling_callback=sample) as api:
        assert len((await web.list_tools()).tools) == 12
        await call(web, "register_workspace", name="api", description="Not yet the target's own session")
        assert "Task remains pending" in await call(web, "post_task", **question)
        assert "Auto-answered task" in await call(api, "get_pending_tasks", workspace="api")
        assert '"8081"' in await call(web, "get_inbox", workspace="web")
        await call(api, "register_workspace", name="api", description="Orders")
        expected = "**Response:** 8081" if revision == LEGACY else "no active session"
        assert expected in await call(web, "post_task", **question)


def check(revision):
    complaints = Complaints()
    logging.getLogger("mcp").addHandler(complaints)
    command = [Path(sys.argv[1]).resolve(), "hub", "serve", "--json", "--bind", "127.0.0.1:0"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, env={"HOME": home}, stdout=subprocess.PIPE) as hub,
    ):
        try:
            url = json.loads(hub.stdout.readline())["url"].replace("localhost", "127.0.0.1")
            asyncio.run(asyncio.wait_for(converse(url, revision), 60))
        finally:
            hub.terminate()
    assert not complaints.messages, complaints.messages
    print(f"ok   Python {version('mcp')} speaks {revision} to the hub and is sampled")


os.environ["no_proxy"] = "127.0.0.1"
check(LEGACY)
if not version("mcp").startswith("1."):
    check(MODERN)
