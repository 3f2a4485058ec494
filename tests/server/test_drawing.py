from datetime import UTC, datetime
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from elephas_dagster.common import clock
from elephas_dagster.server.console import drawing

times = st.datetimes(datetime(2, 1, 2), datetime(9998, 12, 30), timezones=st.just(UTC)).map(clock.stamp)


@given(st.lists(st.tuples(st.lists(times, min_size=1, max_size=2), st.booleans()), max_size=6))
def test_any_history_stays_inside_its_timeline(history):
    facts = [
        SimpleNamespace(
            predicate="visited",
            event_time=span[0] if is_moment else None,
            valid_from=min(span),
            valid_until=max(span) if span[1:] else None,
        )
        for span, is_moment in history
    ]
    drawn = drawing.timeline(facts, "2026-03-17T10:00:00+00:00", UTC)
    marks = drawn.spans + drawn.moments.get("visited", [])
    assert len(marks) == len(facts) and len(drawn.ticks) <= drawing.MOST_TICKS + 1
    assert all(0 <= mark.start <= mark.start + mark.width <= 100.01 for mark in marks)
