"""The shipped alert rules, as promtool runs them, and against what a real node serves."""

import json
import re
import subprocess

import pytest
import yaml

from tests.support.files import ROOT
from tests.support.servers import metrics

pytestmark = pytest.mark.deployment

RULES_FILE = ROOT / "deploy" / "prometheus-rules.yml"
[GROUP] = yaml.safe_load(RULES_FILE.read_bytes())["groups"]
RULES = {rule["alert"]: rule for rule in GROUP["rules"]}
GUIDE = (ROOT / "docs/operating/monitoring.md").read_text()

# Twenty minutes of a healthy node, in promtool's notation, with a sample each minute.
HEALTHY = {
    "up{}": "1x20",
    'fairhall_database_fault{cause="no-standby"}': "0x20",
    'fairhall_database_warning{kind="fsync"}': "0x20",
    'fairhall_requests_total{status="200"}': "0+900x20",
    'fairhall_requests_total{status="500"}': "3x20",
    'fairhall_shed_total{queue="requests"}': "7x20",
    "fairhall_held{}": "0x20",
    "fairhall_due_late_seconds{}": "1x20",
    "fairhall_chain_backlog{}": "200x20",
    "fairhall_clock_lead_seconds{}": "0x20",
    "fairhall_alerts_standing{}": "0x20",
    "fairhall_backup_age_seconds{}": "90000x20",
    "fairhall_audit_age_seconds{}": "90000x20",
    "fairhall_full_audit_age_seconds{}": "610000x20",
}
# What differs on both of two nodes, and how many of each alert must be firing at the end. No other may be.
CASES = {
    "all is well": ({}, {}),
    "both nodes die": ({"up{}": "1x9 0x10"}, {"FairhallNoNode": 1, "FairhallNodeDown": 2}),
    "a restart": ({"up{}": "1x19 0"}, {}),
    "a failover": ({'fairhall_database_fault{cause="no-standby"}': "0x19 1"}, {}),
    "no standby": ({'fairhall_database_fault{cause="no-standby"}': "0x18 1 1"}, {"FairhallDatabaseFault": 1}),
    "fsync off": ({'fairhall_database_warning{kind="fsync"}': "1x20"}, {"FairhallUnsafeDatabase": 1}),
    "held": ({"fairhall_held{}": "1x20", "fairhall_due_late_seconds{}": "0+60x20"}, {"FairhallHeld": 1}),
    "stuck work": ({"fairhall_due_late_seconds{}": "0+60x20"}, {"FairhallTimedWorkLate": 1}),
    "a bug": ({'fairhall_requests_total{status="500"}': "3x18 4 4"}, {"FairhallErrors": 1}),
    "a first bug": ({'fairhall_requests_total{status="500"}': "_x19 1 1"}, {"FairhallErrors": 1}),
    "a burst": ({'fairhall_shed_total{queue="requests"}': "7x18 90 90"}, {}),
    "overload": ({'fairhall_shed_total{queue="requests"}': "0+50x20"}, {"FairhallOverloaded": 2}),
    "a slow chain": ({"fairhall_chain_backlog{}": "0+5000x20"}, {"FairhallChainBacklog": 1}),
    "a clock set back": ({"fairhall_clock_lead_seconds{}": "0x19 3600"}, {"FairhallClockSetBack": 1}),
    "a draw that waits": ({"fairhall_beacon_wait_seconds{}": "0x19 90"}, {"FairhallDrawWaiting": 1}),
    "an unread alert": ({"fairhall_alerts_standing{}": "1x20"}, {"FairhallOfficeAlerts": 1}),
    "a missed backup": ({"fairhall_backup_age_seconds{}": "93600+60x20"}, {"FairhallBackupOld": 1}),
    "a missed audit": ({"fairhall_audit_age_seconds{}": "93600+60x20"}, {"FairhallAuditOld": 1}),
    "only routine audits": (
        {"fairhall_full_audit_age_seconds{}": "691200+60x20"},
        {"FairhallFullAuditOld": 1},
    ),
}


def promtool(*arguments):
    ended = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr


def test_promtool_accepts_the_rules_and_the_configuration():
    promtool("check", "rules", "--lint-fatal", RULES_FILE)
    promtool("check", "config", ROOT / "deploy" / "prometheus.yml")


def test_each_fault_fires_its_own_alert_and_no_other(tmp_path):
    assert {alert for _, firing in CASES.values() for alert in firing} == RULES.keys()
    tests = [
        {
            "name": name,
            "interval": "1m",
            "input_series": [
                {"series": series.replace("{", f'{{job="fairhall",instance="{node}",'), "values": values}
                for series, values in (HEALTHY | changes).items()
                for node in ("one", "two")
            ],
            "promql_expr_test": [
                {
                    "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                    "eval_time": "20m",
                    "exp_samples": [
                        {"labels": f'{{alertname="{alert}"}}', "value": count}
                        for alert, count in firing.items()
                    ],
                }
            ],
        }
        for name, (changes, firing) in CASES.items()
    ]
    (file := tmp_path / "tests.yml").write_text(json.dumps({"rule_files": [str(RULES_FILE)], "tests": tests}))
    promtool("test", "rules", file)


@pytest.mark.parametrize("alert", RULES)
def test_each_alert_is_in_the_guide(alert):
    assert f"| `{alert}` | {RULES[alert]['labels']['severity']} |" in GUIDE


async def test_a_node_serves_every_metric_and_label_of_the_rules_and_the_guide_lists_all_it_serves(new_world):
    world = await new_world(served=True)
    await world.caller().get("/holdem")
    served = {
        name + "_total" * (about["type"] == "counter"): about["labels"]
        for name, about in metrics.described(world.server.url).items()
    }
    served["fairhall_shed_total"] += ["queue"]  # It has no sample until a caller is turned away.
    for rule in RULES.values():
        names = re.findall(r"fairhall_\w+", rule["expr"])
        assert set(names) <= served.keys(), rule["alert"]
        labels = re.findall(r"(\w+)=\"", rule["expr"]) + re.findall(
            r"labels\.(\w+)", str(rule["annotations"])
        )
        assert set(labels) <= {"job", "instance", *(label for name in names for label in served[name])}
    assert [name for name in served if f"`{name.removeprefix('fairhall_')}`" not in GUIDE] == []
