"""The Compose stack's path with real servers: the demo, Kafka, two workers and Prometheus."""

import re
import time

from harness.fleet import Fleet, Worker, records_read
from monitor.demo.story import ISSUES
from monitor.pipeline.models.training.retrain import add_examples, retrain
from monitor.store.cases import cases
from monitor.store.engine.database import open_store
from tests.deploy.files import prometheus_config, read
from tests.servers.server import wait_until

DAY = 86_400
PATIENCE_SECONDS = 600
TOKEN = "a-token-for-prometheus"
DASHBOARD = read("grafana/dashboards/trends.json")


class Dashboard:
    """Asks Prometheus what Grafana would."""

    def __init__(self, prometheus):
        self.prometheus, self.variables = prometheus, {"__rate_interval": "1m"}
        for variable in DASHBOARD["templating"]["list"]:
            selector, label = re.fullmatch(
                r"label_values\((.+), (\w+)\)", variable["query"]
            ).groups()
            self.variables[variable["name"]] = prometheus.label_values(label, self._fill(selector))[
                0
            ]

    def series(self, panel, target):
        expression, now = self._fill(target["expr"]), time.time()
        if target.get("instant"):
            return self.prometheus.query(expression)
        if panel.get("interval") == "1d":
            end = now // DAY * DAY
            return self.prometheus.query(expression, start=end - 120 * DAY, end=end, step=DAY)
        return self.prometheus.query(expression, start=now - 60, end=now, step=1)

    def panel(self, title):
        """The first query of the first panel with that title."""
        panel = next(each for each in DASHBOARD["panels"] if each["title"].startswith(title))
        return self.series(panel, panel["targets"][0])

    def values(self, title):
        return {s["metric"].get("issue"): float(s["value"][1]) for s in self.panel(title)}

    def empty_queries(self):
        targets = [(p, target) for p in DASHBOARD["panels"] for target in p.get("targets", ())]
        return [target["expr"] for panel, target in targets if not self.series(panel, target)]

    def _fill(self, query):
        return re.sub(r"\$(\w+)", lambda name: self.variables[name[1]], query)


def watch(start_prometheus, workers, alertmanager, folder):
    """A Prometheus with the shipped configuration, pointed at these workers."""
    token = folder / "token"
    token.write_text(TOKEN)
    config = prometheus_config(token)
    config["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
    config["alerting"]["alertmanagers"] = [
        {"static_configs": [{"targets": [alertmanager.address]}]}
    ]
    scraping, reading = config["scrape_configs"][0], config["remote_read"][0]
    del scraping["dns_sd_configs"]
    scraping["static_configs"] = [{"targets": [worker.address for worker in workers]}]
    reading["url"] = reading["url"].replace("monitor:9464", workers[0].address)
    return start_prometheus(config)


def test_every_panel_has_data_counted_once_and_a_retrain_changes_the_past(
    kafka, postgres_url, alertmanager, start_prometheus, tmp_path
):
    topic = f"demo-{tmp_path.name}"
    more = {
        # No panel shows the past's emerging issues, and scanning for them is slow.
        "emerging": {"history_days": 1},
        "web": {"metrics_token": TOKEN},
        "receivers": [{"kind": "alertmanager", "url": alertmanager.url}],
    }
    source = {"brokers": [kafka.address], "topics": [topic]}
    with (
        Fleet(tmp_path, store=postgres_url, product="stack", kafka=source, **more) as fleet,
        open_store(fleet.settings) as store,
    ):

        def wait(condition, what):
            wait_until(condition, f"{what}; see {fleet.log}", PATIENCE_SECONDS, pause=0.5)

        # As under Compose, the workers are up before the topic and the model exist.
        workers = [Worker(fleet), Worker(fleet)]
        assert fleet.command("demo", "--topic", topic).wait() == 0, fleet.log.read_text()
        sent = int(re.search(r"Sent ([\d,]+)", fleet.log.read_text())[1].replace(",", ""))
        wait(lambda: records_read(store) == sent, "the demo's cases")
        with store.reading() as db:
            assert cases.count(db) == sent
        wait(lambda: workers[0].gauge("trend_alert_firing"), "the demo's alert")
        prometheus = watch(start_prometheus, workers, alertmanager, tmp_path)
        wait(lambda: len(prometheus.query("rate(trend_store_up[1m])")) == 2, "two scrapes of each")

        dashboard = Dashboard(prometheus)
        assert dashboard.empty_queries() == []
        assert dashboard.values("Workers") == {None: 2}
        for title, gauge in {
            "Largest by count": "trend_issue_cases",
            "Largest by cost": "trend_issue_cost",
            "Cases in the window": "trend_window_cases",
            "Open alerts": "trend_alert_firing",
        }.items():
            wait(
                lambda title=title, gauge=gauge: (
                    abs(sum(dashboard.values(title).values()) - workers[0].gauge(gauge)) < 1e-6
                ),
                f"{title} to equal one worker's gauge",
            )

        (before,) = dashboard.panel("Share of cases")
        add_examples(store, [], retire=["sync"])
        retrain(store, fleet.settings.model_copy(update={"seed": 1}))
        (after,) = dashboard.panel("Share of cases")
        assert (before["metric"]["model"], after["metric"]["model"]) == ("1", "2")
        days = list(zip(before["values"][:120], after["values"][:120], strict=True))
        assert sum(old[0] == new[0] and old[1] != new[1] for old, new in days) > 100
        left = {*ISSUES, "orders"} - {"sync"}
        assert {s["metric"]["issue"] for s in dashboard.panel("Share of each issue")} == left
        wait(lambda: dashboard.values("Largest by count").keys() == left, "the new ranking")
        assert "Traceback" not in fleet.log.read_text()
