from datetime import timedelta

import pytest
from django.utils import timezone

from geoanomaly_web.sources.alerts import notice_silence
from geoanomaly_web.sources.models import Source
from tests.support.sources import alerts_sent, drop, feed, fitted_source, text_file, tiny_log


def arriving(workspace, hours_ago, route="api"):
    source = Source.objects.create(workspace=workspace, name="feed")
    for hours in hours_ago:
        source.uploads.create(name="log", route=route, created=timezone.now() - timedelta(hours=hours))
    return source


def test_a_feed_that_stops_is_shown_and_notified_once_until_it_resumes(workspace, viewer):
    source = arriving(workspace, [6, 5, 4, 3])
    with alerts_sent() as alerts:
        notice_silence()
        notice_silence()
    assert [title for title, _ in alerts] == ["feed has fallen silent"]
    assert "fallen silent" in viewer.get(source.get_absolute_url()).text
    feed(source, tiny_log())
    assert not source.is_silent


@pytest.mark.parametrize(
    ("hours_ago", "route"), [([102, 78, 54, 30], "api"), ([9, 9, 9, 9, 9], "api"), ([6, 5, 4, 3], "page")]
)
def test_a_usual_pause_a_backfill_and_uploads_by_hand_are_no_silence(workspace, hours_ago, route):
    arriving(workspace, hours_ago, route)
    notice_silence()
    assert not Source.objects.get().is_silent


def test_rejects_that_jump_are_shown_on_each_upload_and_notified_once(workspace, analyst):
    source = fitted_source(workspace, tiny_log())
    with alerts_sent() as alerts:
        for user, bad_lines in (("di", 1), ("ed", 24), ("flo", 24)):
            drop(analyst, text_file(tiny_log([user]).write_csv() + "never,ann,read\n" * bad_lines, user), source=source)
    assert [text for _, text in alerts] == [
        "50% of the records in ed were rejected; usually 1%. Its format may have changed."
    ]
    assert "50% of the records in flo" in analyst.get(source.get_absolute_url()).text
