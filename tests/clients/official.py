"""The installed official Python client: init, checkpoint, restart and load.

Usage: python official.py PATH-TO-FORGE-MCP
"""

import asyncio
import contextlib
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import mcp


@contextlib.asynccontextmanager
async def connect_1(parameters):
    async with mcp.stdio_client(parameters) as streams, mcp.ClientSession(*streams) as session:
        yield session, (await session.initialize()).protocolVersion


def connect_2(**options):
    @contextlib.asynccontextmanager
    async def connect(parameters):
        async with mcp.Client(parameters, **options) as client:
            yield client, client.protocol_version

    return connect


async def call(client, tool, arguments):
    result = (await client.call_tool(tool, arguments)).model_dump(by_alias=True)
    assert not result["isError"], result
    return result["structuredContent"]


async def check(connect, expected):
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, "project")
        project.mkdir()
        parameters = mcp.StdioServerParameters(
            command=str(Path(sys.argv[1]).resolve()), cwd=project, env={"HOME": home}
        )
        async with connect(parameters) as (client, revision):
            assert revision == expected, revision
            assert "forge_checkpoint" in [tool.name for tool in (await client.list_tools()).tools]
            await call(client, "forge_init", {})
            await call(client, "forge_checkpoint", {"session": {"nextStep": "Draw the curve"}})
        async with connect(parameters) as (client, revision):
            assert revision == expected, revision
            load = await call(client, "forge_load", {})
            assert load["workingView"]["session"]["nextStep"] == "Draw the curve", load
    print(f"ok   Python {version('mcp')} speaks {expected} and finds its handoff after a restart")


if version("mcp").startswith("1."):
    asyncio.run(check(connect_1, "2025-11-25"))
else:
    asyncio.run(check(connect_2(), "2026-07-28"))
    asyncio.run(check(connect_2(mode="legacy"), "2025-11-25"))
