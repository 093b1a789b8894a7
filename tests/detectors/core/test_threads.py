import pytest

from detectors.core.threads import in_parallel


@pytest.mark.parametrize("count", [0, 1, 7, 1000])
def test_the_pieces_cover_the_range_once_and_in_order(count):
    assert [number for piece in in_parallel(range, count) for number in piece] == list(range(count))


def test_work_too_small_to_share_stays_in_one_piece():
    assert in_parallel(range, 150, at_least=100) == [range(150)]


def test_an_error_in_a_piece_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda start, stop: stop / start, 100)
