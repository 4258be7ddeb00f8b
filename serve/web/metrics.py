"""Counts and times for Prometheus. No label holds a user's text or a collection's name."""

import time
from collections.abc import Callable

from flask import Flask, Response, g, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from serve.web.access import public


class Metrics:
    def __init__(self, behind: Callable[[], float]) -> None:
        """`behind` counts the collections whose folders could not be read."""
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "dureader_requests", "Requests.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "dureader_request_seconds", "The time to a reply.", ["route"], registry=registry
        )
        self.answers = Counter(
            "dureader_answers", "Answered, abstained or corrected.", ["outcome"], registry=registry
        )
        self.unlogged = Counter(
            "dureader_log_failures", "Questions that the log could not take.", registry=registry
        )
        Gauge(
            "dureader_collections_behind", "Those whose last update failed.", registry=registry
        ).set_function(behind)

    def attach(self, app: Flask) -> None:
        """Add `/metrics`, and count every request, refused ones too."""

        @app.before_request
        def start() -> None:
            g.started = time.perf_counter()

        @app.after_request
        def count(response: Response) -> Response:
            route = request.url_rule.rule if request.url_rule else "unknown"
            self._requests.labels(route, response.status_code).inc()
            self._seconds.labels(route).observe(time.perf_counter() - g.started)
            return response

        @app.get("/metrics")
        @public
        def metrics() -> Response:
            return Response(generate_latest(self._registry), content_type=CONTENT_TYPE_LATEST)
