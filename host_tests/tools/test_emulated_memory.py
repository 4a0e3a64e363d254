"""Buffers keep their addresses, and viper code can use the host's tuples and callables."""

import weakref
from array import array

import pytest
from beds import DEVICE
from memlnaut_tools.arm.cpu import EmulationError
from memlnaut_tools.arm.rp2040 import Rp2040Cpu
from memlnaut_tools.shim import Runtime


def load(core="rp2350", **options):
    cpu = Rp2040Cpu() if core == "rp2040py" else None
    runtime = Runtime(core[:6], [DEVICE], cpu=cpu, **options)
    return runtime.import_module("pointers"), runtime


@pytest.fixture(scope="module", params=["rp2350", "rp2040", "rp2040py"])
def code(request):
    return load(request.param)[0]


def holding(code, buffer):
    return array("i", [code.address_of(buffer)])


@pytest.mark.parametrize("make", [lambda: array("i", [0, 0]), lambda: bytearray(8)])
def test_a_kept_address_shares_the_objects_bytes(code, make):
    buffer = make()
    holder = holding(code, buffer)
    code.address_of(bytearray(100))
    buffer[0] = 5
    assert code.swap_through(holder, 0, 9) == 5
    assert buffer[0] == 9 and code.address_of(buffer) == holder[0]
    assert code.swap(holder[0], 0, 1) == 9 and buffer[0] == 1


def test_addresses_are_followed_from_buffer_to_buffer(code):
    buffer = array("i", [3])
    inner = holding(code, buffer)
    assert code.load_through_two(holding(code, inner)) == 3


def test_views_alias(code):
    buffer = array("i", [1, 2, 3, 4])
    view = memoryview(buffer)
    assert code.address_of(view[1:]) == code.address_of(buffer) + 4
    code.copy(view[1:], view[:3], 3)
    assert list(buffer) == [1, 1, 1, 1]


def test_a_view_may_start_at_an_odd_byte(code):
    assert code.first_byte(memoryview(b"abc")[1:]) == ord("b")


@pytest.mark.parametrize("index", [-1, 2])
def test_a_write_outside_a_view_fails_and_spares_its_neighbours(code, index):
    buffer = array("i", [1, 2, 3, 4])
    view = memoryview(buffer)[1:3]
    with pytest.raises(EmulationError, match="wrote outside a buffer"):
        code.store(view, index, 0)
    with pytest.raises(EmulationError, match="wrote outside a buffer"):
        code.store_through(holding(code, view), index, 0)
    assert list(buffer) == [1, 2, 3, 4]


def test_a_write_to_bytes_fails(code):
    with pytest.raises(EmulationError, match="read-only"):
        code.store(bytes(4), 0, 1)


@pytest.mark.parametrize("make", [lambda: array("i", [0]), lambda: bytearray(4)])
@pytest.mark.parametrize("fate", ["freed", "resized"])
def test_a_write_through_a_stale_address_fails(code, make, fate):
    buffer = make()
    holder = holding(code, buffer)
    if fate == "freed":
        buffer = make()
    else:
        buffer.extend(make())
    code.store(buffer, 0, 0)
    with pytest.raises(EmulationError, match="freed or resized"):
        code.store_through(holder, 0, 1)
    assert not any(buffer)


def test_a_write_through_a_disguised_address_is_found(code):
    buffer = array("i", [0])
    code.store(code.address_of(buffer) - 4096, 1024, 1)
    with pytest.raises(EmulationError, match="earlier code wrote outside"):
        code.address_of(buffer)


def test_stray_loads_through_kept_addresses_are_caught_on_request():
    code, runtime = load()
    runtime.machine.forbid_stray_access()
    buffer = array("i", [7])
    holder = holding(code, buffer)
    assert code.swap_through(holder, 0, 1) == 7
    del buffer
    with pytest.raises(EmulationError, match="outside every buffer"):
        code.swap_through(holder, 0, 1)


def test_dead_buffers_give_their_room_back(code):
    kept = array("i", [4])
    holder, addresses, alive = holding(code, kept), [], weakref.WeakValueDictionary()
    for turn in range(1000):
        alive[turn] = buffer = array("b", bytes(20_000 + turn))
        addresses.append(code.address_of(buffer))
    assert max(addresses) - min(addresses) < 5 << 20 and len(alive) < 250
    assert code.swap_through(holder, 0, 0) == 4


@pytest.mark.parametrize("kind", [tuple, list])
def test_buffers_and_functions_are_taken_from_a_sequence(code, kind):
    buffers = kind(array("i", [n]) for n in range(3))
    assert code.call_each(kind([code.swap, code.assembly_swap, code.swap]), buffers, 3) == 3
    assert [buffer[0] for buffer in buffers] == [10, 11, 12]
    with pytest.raises(IndexError):
        code.call_each(kind([code.swap]), buffers, 2)
    with pytest.raises(EmulationError, match="as an int or a pointer"):
        code.store(buffers, 0, 0)


def test_anything_may_be_stored_in_a_list(code):
    items = [0]
    for value in (bytearray(1), None, True, False, -7, code.swap, items):
        code.set_first(items, value)
        assert items[0] is value or items[0] == value == -7
    with pytest.raises(TypeError):
        code.set_first((0,), 1)


def test_a_callback_and_its_caller_see_each_others_writes(code):
    buffer = array("i", [0, 0])

    def callback(number):
        buffer[1] = buffer[0] + number
        return -4

    assert code.around_a_call(callback, buffer) == (1 + 2) - 4


def test_a_callbacks_result_can_be_tested(code):
    results = 0, 1, -1, None, False, True, (), (0,)
    assert [code.truth(lambda r=r: r) for r in results] == [int(bool(r)) for r in results]


def test_a_callback_may_fail_but_not_come_back_in(code):
    buffer = array("i", [0, 0])
    with pytest.raises(ZeroDivisionError):
        code.around_a_call(lambda number: number // 0, buffer)
    with pytest.raises(EmulationError, match="from a callback"):
        code.around_a_call(code.address_of.__call__, buffer)
    assert code.swap(buffer, 0, 0) == 1


def test_the_cached_meter_tells_buffers_apart():
    def cycles(meter):
        code, runtime = load(meter=meter)
        for turns in range(1, 40):
            count = array("i", [turns])
            for _ in range(3):
                code.spin(count)
        return runtime.cycles

    assert cycles("cached") == cycles("exact")


def test_the_cached_meter_ignores_only_numbers_that_make_no_difference():
    def run(meter):
        code, runtime = load(meter=meter)
        source, target = array("i", range(200)), array("i", range(200))
        for number in range(200):
            code.store(target, 0, number)
            code.copy(target, source, number)
        return runtime.cycles, runtime.machine.profile

    (cached, counted), (exact, everything) = run("cached"), run("exact")
    assert cached == exact and counted["pointers.copy"] == everything["pointers.copy"]
    assert counted["pointers.store"] < everything["pointers.store"] / 2
