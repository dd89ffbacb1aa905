"""Prometheus metrics. One Meter adds up for all replicas, so a scrape sees the same totals whichever answers it."""

from collections.abc import Mapping, Sequence

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest

Observation = tuple[str, int, float]  # route, status, seconds


class Meter:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        common = {"namespace": "recipe_measures", "registry": self._registry}
        self._requests = Counter("requests", "Requests answered", ["route", "status"], **common)  # type: ignore[arg-type]
        self._latency = Histogram("request_seconds", "Time to answer", ["route"], **common)  # type: ignore[arg-type]
        self._tokens = Counter("tokens", "Tokens computed, cached and generated", ["kind"], **common)  # type: ignore[arg-type]
        self._dropped = Counter("dropped_quotes", "Quotes that could not be read", **common)  # type: ignore[arg-type]

    def add(self, observations: Sequence[Observation], counts: Mapping[str, int]) -> None:
        for route, status, seconds in observations:
            self._requests.labels(route, status).inc()
            self._latency.labels(route).observe(seconds)
        for kind in ("prompt", "cached", "generated"):
            self._tokens.labels(kind).inc(counts.get(f"{kind}_tokens", 0))
        self._dropped.inc(counts.get("dropped_quotes", 0))

    def render(self) -> str:
        return generate_latest(self._registry).decode()
