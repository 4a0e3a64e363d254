import gc
import weakref

import pytest
from firmware_bench import booted

UPLOAD = "/upload.part"


@pytest.fixture
def bench(tmp_path):
    bench = booted("pico2", tmp_path)
    bench.execute("import nisps; from memlnaut import host")
    bench.take_output()
    return bench


def install(bench, model, name="pushed"):
    bench.execute(f"nisps.save({UPLOAD!r}, {model})")
    return bench.evaluate(f"host.install({UPLOAD!r}, {name!r})")


def test_pausing_saves_and_frees_and_resuming_brings_it_back(tmp_path):
    bench = booted("memlnaut", tmp_path)
    host = bench.part("host")
    bench.like_at(0.1, 0.2, 0.3)
    mapper = weakref.ref(bench.instrument.mapper)
    host.pause(free=True)
    bench.run_ms(20)
    gc.collect()
    assert mapper() is None and not host.running()
    host.resume()
    assert host.running()
    assert bench.likes() == [[0.1, 0.2, 0.3]]


def test_it_plays_on_if_it_cannot_save_before_a_pause(bench):
    bench.like_at(0.1, 0.2)
    bench.flash.blocks = 0
    with pytest.raises(OSError, match="flash is full"):
        bench.execute("host.pause(free=True)")
    assert bench.evaluate("host.running()")


@pytest.mark.parametrize(
    ("model", "inputs", "outputs"),
    [
        ("nisps.Mapper(1, 40)", 1, 40),
        ("nisps.MLP((4, 8, 3))", 4, 3),
        ("nisps.Trainer(nisps.MLP((2, 8, 5)), nisps.Adam(0.01))", 2, 5),
    ],
)
def test_a_pushed_model_of_any_size_plays_and_is_there_after_a_reboot(
    bench, tmp_path, model, inputs, outputs
):
    bench.like_at(0.1, 0.2)
    bench.take_output()
    info = install(bench, model)
    assert (info["inputs"], info["outputs"], info["rescued"]) == (inputs, outputs, "unsaved-1")
    assert bench.take_output() == ""
    assert not (tmp_path / "upload.part").exists()
    bench.power_cycle()
    bench.run_ms(100)
    heard = [bench.synth.controls[route[:2]] / 127 for route in bench.part("host").routes()]
    assert heard == pytest.approx(bench.evaluate("outputs()"), abs=0.005)
    assert len(heard) == outputs


def test_a_model_from_the_cpp_firmware_is_padded(bench):
    bench.execute("net = nisps.MLP((10, 16, 16, 8)); net.metadata['padding'] = 1.1")
    assert install(bench, "net")["inputs"] == 2
    bench.execute("move(0.2, 0.7)")
    expected = list(bench.evaluate("net.predict([0.2, 0.7] + [1.1 / 8] * 8)"))
    assert bench.evaluate("outputs()") == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("model", "name", "reason"),
    [
        ("nisps.Adam(0.01)", "pushed", "not a mapping"),
        ("nisps.MLP((17, 4, 2))", "pushed", "limit is 16 inputs"),
        ("nisps.MLP((2, 4, 2))", "taken", "holds another mapping"),
    ],
)
def test_a_refused_push_changes_nothing(bench, model, name, reason):
    bench.execute("save('taken')")
    bench.like_at(0.1, 0.2)
    with pytest.raises(ValueError, match=reason):
        install(bench, model, name)
    assert (bench.evaluate("host.slots()"), bench.likes()) == (["taken"], [[0.1, 0.2]])


def test_export_writes_the_live_mapping(bench):
    bench.like_at(0.1, 0.2)
    bench.execute("host.export('/live')")
    assert bench.evaluate("nisps.load('/live').likes()") == bench.instrument.mapper.likes()


def test_a_bridge_outranks_the_joystick_until_it_falls_silent(bench):
    bench.execute("host.move([0.1, 0.9])")
    levels = bench.evaluate("host.outputs()")
    bench.panel.joystick(0.7, 0.7)
    for _ in range(3):
        bench.run_ms(3000)
        assert bench.evaluate("host.outputs()") == levels
    bench.run_ms(5100)
    assert list(bench.instrument.mapper.position) == pytest.approx([0.7, 0.7], abs=0.01)
