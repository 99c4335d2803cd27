"""The metrics that a running node serves."""

import httpx
from prometheus_client.parser import text_string_to_metric_families


def families(url):
    page = httpx.get(f"{url}/metrics", trust_env=False, timeout=30).raise_for_status()
    return list(text_string_to_metric_families(page.text))


def described(url):
    """The type and the labels of each of Fairhall's own. A metric that has no sample yet shows no labels."""
    return {
        family.name: {
            "type": family.type,
            "labels": sorted({label for sample in family.samples for label in sample.labels}),
        }
        for family in families(url)
        if family.name.startswith("fairhall_")
    }
