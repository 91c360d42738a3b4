import subprocess
import sys

import pytest
import ray
from ray.cluster_utils import Cluster
from support import adding, descendants, is_running, servers_of, wait_until

import deskcap
import deskcap.ray

NODE = {"num_cpus": 2, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    # Without this file Ray asks the clouds' metadata services where it runs, even with its statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    # A node gives its agent 15 s to start, so the agent's code is compiled beforehand.
    subprocess.run([sys.executable, "-c", "import ray.dashboard.agent"], check=True)
    notice_soon = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    head = {**NODE, "include_dashboard": False, "_system_config": notice_soon}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        ray.init(address=cluster.address, _node_ip_address="127.0.0.1")
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


def test_a_killed_node_ends_only_its_own_episodes(cluster, suite):
    doomed = cluster.add_node(**NODE)
    with pytest.raises(deskcap.Refused, match="missing"):
        deskcap.ray.start(suite / "missing", nodes=[doomed.node_id])
    pools = deskcap.ray.start(suite)
    assert set(pools) == {cluster.head_node.node_id, doomed.node_id}
    survivor = pools[cluster.head_node.node_id]
    assert deskcap.ray.local(pools) is survivor

    # On the head, so that the episodes of the other node live to tell their fault.
    @ray.remote(num_cpus=0, max_concurrency=4, label_selector={"ray.io/node-id": cluster.head_node.node_id})
    class Trainer:
        def rollout(self, pool, actions):
            try:
                with deskcap.DesktopEnv(pool=pool) as env:
                    env.reset(options={"task": "add-milk"})
                    return [env.step(action)[1] for action in [*actions, {"action": "finish"}]][-1]
            except deskcap.Fault as fault:
                return fault.code

    trainer = Trainer.remote()

    def right_and_wrong(pool):
        return [trainer.rollout.remote(pool, adding(line)) for line in ("buy milk", "buy silk")]

    assert ray.get(right_and_wrong(pools[doomed.node_id])) == [1, 0]
    long = [*adding("buy milk"), {"action": "wait", "ms": 300_000}]
    cut_off = [trainer.rollout.remote(pools[doomed.node_id], long) for _ in range(2)]
    (server,) = servers_of(suite, below=doomed.all_processes["raylet"][0].process.pid)
    wait_until(lambda: pools[doomed.node_id].status()["episodes"] == 2)
    wait_until(lambda: list(descendants(server).values()).count("mousepad") >= 2)
    beside = right_and_wrong(survivor)
    its_processes = [server, *descendants(server)]

    cluster.remove_node(doomed, allow_graceful=False)

    # The pool may end a moment before the actor that holds it.
    assert set(ray.get(cut_off)) <= {"node_lost", "pool_unreachable"}
    assert ray.get(beside + right_and_wrong(survivor)) == [1, 0, 1, 0]
    wait_until(lambda: not any(map(is_running, its_processes)))
    assert ray.get(right_and_wrong(pools[doomed.node_id])) == ["node_lost"] * 2
    for pool in pools.values():
        pool.close()
