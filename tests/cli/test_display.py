from collections import Counter

from pipeline.batch.parcels import Parcel
from pipeline.cli.display import Pace
from pipeline.sources.listing import Source


def test_a_line_gives_the_time_the_rate_since_work_began_and_the_time_left():
    now = [1000.0]
    pace = Pace([Source("a", size=100), Source("b", size=300)], lambda: now[0])
    assert pace.line() == "[0:00:00] 0 records, 0 of 2 files, waiting for the first results"
    for size in (40, 60):
        pace.add(Parcel(counts=Counter(records=600), bytes_read=size, began=1040))
    now[0] = 1070
    assert pace.line() == "[0:01:10] 1,200 records, 0 of 2 files, 40.0/s, about 0:01:30 left"


def test_a_slow_job_does_not_seem_to_stand_still():
    pace = Pace([Source("a", size=100)], lambda: 1300.0)
    pace.add(Parcel(counts=Counter(records=4), bytes_read=10, began=1000))
    assert "4 records, 0 of 1 files, 0.013/s" in pace.line()
