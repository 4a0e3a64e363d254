import mido
import pytest
from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats.tunes import midi_bytes, read_tunes

TUNE = [60, 62, "/24", 64, "rest", "/8", 65, 67, 69, "/36", 60]


def read(tmp_path, data):
    (tmp_path / "tunes").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_tunes([tmp_path / "tunes"])


def midi(tmp_path, *tracks):
    """Each note is its start and length in 100ths of a beat, its pitch and its channel."""
    file = mido.MidiFile(ticks_per_beat=100)
    for notes in tracks:
        events = [(s, 90, p, c) for s, _, p, c in notes] + [
            (s + n, 0, p, c) for s, n, p, c in notes
        ]
        track, now = file.add_track(), 0
        for time, velocity, note, channel in sorted(events):
            track.append(
                mido.Message(
                    "note_on", note=note, velocity=velocity, channel=channel, time=time - now
                )
            )
            now = time
    file.save(tmp_path / "tune.mid")
    return read_tunes([tmp_path / "tune.mid"])


@pytest.mark.parametrize(
    "text",
    [
        "60 62 C#4\n\n1 2\n",
        "\ufeff# my tunes\r\n60,62,C#4,,\r\n1,2,,, # short\r\n",
        "60.0\t62.0\tC#4\n 1;2",
        "1, 60 62 C#4;\n2, 1 2;\n",
        '[60, 62, "C#4"],\n[1, 2]\n',
        "60 62 C#4\n1 2\n".encode("utf-16"),
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text).sequences == [[60, 62, "C#4"], [1, 2]]


def test_a_written_tune_reads_back_with_its_rhythm(tmp_path):
    assert read(tmp_path, midi_bytes(TUNE, 90)).sequences == [TUNE]


def test_a_played_file_is_put_in_time_and_its_chords_and_other_parts_are_told_of(tmp_path):
    melody = [
        (2, 20, 60, 0),
        (49, 55, 62, 0),
        (103, 90, 64, 0),
        (104, 90, 55, 0),
        (298, 50, 65, 0),
    ]
    tunes = midi(tmp_path, melody, [(0, 200, 36, 1), (200, 200, 43, 1)], [(0, 9, 36, 9)])
    assert tunes.sequences == [[60, 62, "/24", 64, "rest", "/12", 65]]
    assert (
        "track 1, channel 1 is taken as the melody" in tunes.notes[0]
        and "(1 are not)" in tunes.notes[1]
    )


def test_real_reels_are_mostly_quavers(shared_data):
    tunes = read_tunes(sorted((shared_data / "tunes").glob("*.mid")))
    for path, tune in zip(
        sorted((shared_data / "tunes").glob("*.mid")), tunes.sequences, strict=True
    ):
        played = [
            m.note
            for m in mido.MidiFile(path)
            if m.type == "note_on" and m.velocity and not m.channel
        ]
        notes = [token for token in tune if isinstance(token, int)]
        assert len(notes) >= 0.95 * len(played) and notes[:4] == played[:4]
        assert len(tune) < 1.5 * len(notes)


@pytest.mark.parametrize(
    "data, cause",
    [
        (b"", "no notes"),
        (midi_bytes(TUNE, 90)[:-9], "damaged MIDI file: it is cut short"),
        (midi_bytes([], 90), "no notes"),
        (b"\1\0\2\0\0\0\0", "not a MIDI file"),
        (b"1 " * 1_000_001, "limit of 1,000,000"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused(tmp_path, data, cause):
    with pytest.raises(CommandError, match=cause):
        read(tmp_path, data)
