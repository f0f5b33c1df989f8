"""Sends the made-up stream to a Kafka topic."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

import msgspec
from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import KafkaError, TopicAlreadyExistsError

from monitor.cases.days import SECOND, Clock, day_at
from monitor.config import KafkaSettings
from monitor.demo.stream import MadeUpCase, made_up_day
from monitor.errors import UnavailableError
from monitor.pipeline.sources.kafka.clients import connect

PARTITIONS = 6


@contextmanager
def open_topic(settings: KafkaSettings) -> Iterator[Callable[[Iterable[MadeUpCase]], None]]:
    """Creates the first topic if need be. Gives a function that returns once Kafka has the cases.

    Each is keyed by its id, so that its versions stay in order.
    """
    topic = settings.topics[0]

    def send(cases: Iterable[MadeUpCase]) -> None:
        sent = [producer.send(topic, msgspec.json.encode(c.record()), c.id.encode()) for c in cases]
        for each in sent:
            each.get()

    try:
        with closing(connect(KafkaAdminClient, settings)) as admin:
            if topic not in admin.list_topics():
                with suppress(TopicAlreadyExistsError):
                    admin.create_topics({topic: {"num_partitions": PARTITIONS}})
        with closing(connect(KafkaProducer, settings, linger_ms=20)) as producer:
            yield send
    except KafkaError as error:
        raise UnavailableError(f"Cannot send to the topic {topic}: {error}") from None


def as_time_passes(
    story: Mapping[str, Any], after: float, clock: Clock, sleep: Callable[[float], None]
) -> Iterator[MadeUpCase]:
    """Without end, each later case of the story once its time has come."""
    for day in itertools.count(day_at(after, story["time_zone"])):
        for case in made_up_day(day, **story):
            if case.instant > after * SECOND:
                sleep(max(case.instant / SECOND - clock(), 0))
                yield case
