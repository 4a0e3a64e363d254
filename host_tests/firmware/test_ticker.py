import pytest
from firmware_bench import Bench

TICKS_US_WRAP_MS = (1 << 30) // 1000


class Rig:
    """A ticker whose one stage costs what it is told to."""

    def __init__(self, folder, play_us=100, learn_us=0, expected_us=4500, stages=()):
        self.bench = Bench("pico2", folder, start_ms=TICKS_US_WRAP_MS - 1000)
        self.clock = self.bench.chip.clock
        self.play_us, self.learn_us = play_us, learn_us
        self.spans, self.lessons = [], 0
        self.budget = self.bench.part("budget").Budget(expected_us)
        self.notices = self.bench.part("notices").Notices()
        self.between_ticks = self.bench.part("ticker").between_ticks
        stages = [*stages, ("play", self.work)]
        self.ticker = self.bench.part("ticker").Ticker(stages, self.budget, self.notices)
        self.ticker.start()

    def work(self):
        began = self.clock.now_us()
        self.lessons += self.budget.spare
        self.clock.spend(1000 * (self.play_us + self.learn_us * self.budget.spare))
        self.spans.append((began, self.clock.now_us()))

    def busiest_100_ms(self):
        return max(
            sum(min(end, first + 100_000) - start for start, end in self.spans[index:][:60]
                if start < first + 100_000)
            for index, (first, _) in enumerate(self.spans)
        ) / 100_000  # fmt: skip


@pytest.mark.parametrize(
    ("play_us", "learn_us", "expected_us"),
    [
        (700, 3000, 4500),
        (1000, 3900, 4500),
        (1000, 7000, 4500),
        (1500, 16000, 17500),
        (2500, 20000, 17500),
        (500, 45000, 17500),
        (4800, 0, 4500),
        (9000, 0, 4500),
    ],
)
def test_30_percent_of_any_100_ms_is_idle(tmp_path, play_us, learn_us, expected_us):
    rig = Rig(tmp_path, play_us, learn_us, expected_us)
    rig.clock.run_ms(3000)
    assert 0.5 < rig.busiest_100_ms() <= 0.7
    true_load = sum(end - start for start, end in rig.spans) / 30_000
    assert rig.budget.load == pytest.approx(true_load, abs=4)
    assert rig.lessons > 10 or not learn_us


def test_learning_gives_way_and_play_does_not(tmp_path):
    rig = Rig(tmp_path, 1000, 3500)
    rig.clock.run_ms(2002)
    assert len(rig.spans) == 400
    assert 200 < rig.lessons < 300


def test_nothing_is_skipped_when_there_is_time(tmp_path):
    rig = Rig(tmp_path, 500, 2400)
    rig.clock.run_ms(2002)
    assert rig.lessons == 400


def test_play_follows_straight_on_from_a_long_lesson(tmp_path):
    rig = Rig(tmp_path, 1500, 18000, 17500)
    rig.clock.run_ms(3000)
    starts = [start for start, _ in rig.spans]
    assert max(later - earlier for earlier, later in zip(starts, starts[1:], strict=False)) < 20000


def test_a_failing_stage_is_reported_once_and_the_rest_go_on(tmp_path):
    rig = Rig(tmp_path, stages=[("the sums", lambda: 1 // 0)])
    rig.clock.run_ms(102)
    assert len(rig.spans) == rig.notices.faults == 20
    (notice,) = rig.notices.take()
    assert notice.startswith("Fault in the sums: ZeroDivisionError")
    rig.clock.run_ms(100)
    assert rig.notices.take() == []
    assert rig.bench.take_output() == ""


def test_no_tick_runs_inside_a_command(tmp_path):
    rig = Rig(tmp_path)

    def slow_command(answer):
        before = len(rig.spans)
        rig.bench.chip.time.sleep_ms(100)
        return answer, len(rig.spans) - before

    assert rig.between_ticks(slow_command, "done") == ("done", 0)
    with pytest.raises(ZeroDivisionError):
        rig.between_ticks(lambda: 1 // 0)


def test_a_command_waits_its_turn_when_the_queue_is_full(tmp_path):
    rig = Rig(tmp_path)
    rig.clock.spend(100_000_000)
    assert rig.between_ticks(lambda: rig.clock.in_callback)


def test_a_command_from_the_players_own_callback_runs_once(tmp_path):
    rig, runs = Rig(tmp_path), []
    rig.clock.schedule(lambda _: rig.between_ticks(runs.append, "ran"), None)
    rig.clock.run_ms(20)
    assert runs == ["ran"]
