"""One pool on each node of a Ray cluster. Ray places the work, and the work uses the pool of its node."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Unpack

import ray
from ray.exceptions import RayError, RayTaskError, TaskCancelledError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from .answers import Json, PathLike
from .errors import Error, Fault, Refused
from .link import HttpLink
from .pool import Pool
from .server import PoolOptions, start_server

# Each call waits in a thread of the actor. The pool's own `max_episodes` is the limit that counts.
_CALLS_AT_ONCE = 512


def start(*paths: PathLike, nodes: Iterable[str] | None = None, **options: Unpack[PoolOptions]) -> dict[str, Pool]:
    """Starts a pool on each living node, or on those whose ids are in `nodes`, and gives them by node id.

    The paths must exist on every such node. The pools can be passed to Ray's tasks and actors.
    """
    if not ray.is_initialized():
        raise Refused("out_of_order", "This process is not connected to Ray.", "Call ray.init first.")
    if nodes is None:
        nodes = [node["NodeID"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
    links = [_ActorLink(node) for node in nodes]
    starts = [link.actor.start.remote(list(paths), options) for link in links]
    try:
        for link, started in zip(links, starts, strict=True):
            link.url, link.token = link.wait(started)
    except BaseException:
        for link in links:
            link.close()
        raise
    return {link.node: Pool(link) for link in links}


def local(pools: Mapping[str, Pool]) -> Pool:
    """The pool of the node that this code runs on."""
    node = ray.get_runtime_context().get_node_id()
    if node not in pools:
        hint = "Start one there with deskcap.ray.start(..., nodes=[id]), or use another node's."
        raise Fault("no_pool", f"The node {node} has no pool.", hint)
    return pools[node]


class PoolActor:
    """Holds a pool, which ends when this process does. Errors are returned, as Ray would wrap raised ones."""

    _link: HttpLink | None = None

    def start(self, paths: list[PathLike], options: PoolOptions) -> tuple[str, str] | Error:
        try:
            self._link = start_server(paths, options)
        except Error as error:
            return error
        return self._link.url, self._link.token

    def call(self, method: str, path: str, body: Json | None) -> Json | Error:
        assert self._link
        try:
            return self._link.call(method, path, body)
        except Error as error:
            return error

    def close(self) -> None:
        if self._link:
            self._link.close()


class _ActorLink:
    """Calls travel through Ray, so no pool listens beyond its node's loopback."""

    def __init__(self, node: str) -> None:
        place = NodeAffinitySchedulingStrategy(node, soft=False)
        settings = ray.remote(PoolActor).options(num_cpus=0, max_concurrency=_CALLS_AT_ONCE, scheduling_strategy=place)
        self.actor: Any = settings.remote()
        self.node, self.url, self.token = node, "", ""
        self._is_owner = True

    def __getstate__(self) -> Json:
        return {**vars(self), "_is_owner": False}

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        return dict(self.wait(self.actor.call.remote(method, path, body)))

    def close(self) -> None:
        if self._is_owner:
            self._is_owner = False
            with suppress(Fault):
                self.wait(self.actor.close.remote())
            ray.kill(self.actor)

    def wait(self, pending: Any) -> Any:
        try:
            answer = ray.get(pending)
        except (RayTaskError, TaskCancelledError):
            raise
        except RayError as error:
            message = f"The pool on the node {self.node} is gone ({type(error).__name__})."
            raise Fault("node_lost", message, "Run the episode again on another node.") from error
        if isinstance(answer, Error):
            raise answer
        return answer
