"""Serves an exported class on loopback as a computer would, and prints its URL: serve.py FOLDER"""

import json
import socket
import sys
from pathlib import Path

import stand_in
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

application = stand_in.load(sys.argv[1])()
own_routes = application.create_app().streamable_http_app()
prefix = f"/svc/{Path.cwd().name}"
own_card = application.mounted_card().model_dump_json(by_alias=True, exclude_none=True)
child = json.loads(own_card.replace('"/agentenv', f'"{prefix}/agentenv'))


async def card(_request):
    return JSONResponse({"name": "computer", "url": "/agentenv", "children_environments": [child]})


async def ready(_request):
    return JSONResponse(await application.shows_main_window())


routes = [Route("/.well-known/agent-env.json", card), Route("/ready", ready), Mount(prefix, own_routes)]
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="warning")).run([listener])
