"""Sequences of tokens: MIDI files, in the instrument's notation, or text with one on each line."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import mido

from memlnaut_tools.errors import CommandError
from memlnaut_tools.formats import foreign
from memlnaut_tools.formats.files import as_text, read_file
from memlnaut_tools.formats.table import listed
from memlnaut_tools.shim import firmware

Token = int | str

MOST_TOKENS = 1_000_000
LARGEST_MIDI_FILE = 1_000_000  # bytes
MIDI_SUFFIXES = (".mid", ".midi")
_MIDI = re.compile(rb"(RIFF....RMIDdata....)?(?=MThd)", re.DOTALL)
_WHOLE = re.compile(r"([-+]?[0-9]{1,9})(\.0*)?")
_WORD = re.compile(r"[^\s,;]+")
_COLL = re.compile(r"\s*\d+,([^,;]*);\s*")  # a line of Max's, which starts with its index
_DRUMS = 9
_TICKS_A_CLOCK, _VELOCITY = 20, 96


@dataclass(frozen=True)
class Tunes:
    sequences: list[list[Token]]
    places: list[str]  # where each is from
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.sequences)

    @property
    def tokens(self) -> list[Token]:
        found = {token for sequence in self.sequences for token in sequence}
        return sorted(found, key=lambda token: (isinstance(token, str), token))

    def check_known(self, tokens: Sequence[Token]) -> None:
        known = set(tokens)
        for sequence, place in zip(self.sequences, self.places, strict=True):
            if strangers := [
                str(token) for token in dict.fromkeys(sequence) if token not in known
            ]:
                raise CommandError(
                    f"{place}: the model does not know the token {listed(strangers)}, which was "
                    "not in the tunes that it learnt"
                )


def is_midi(data: bytes) -> bool:
    return bool(_MIDI.match(data))


def read_tunes(paths: Sequence[Path]) -> Tunes:
    sequences: list[list[Token]] = []
    places, count = [], 0
    notes: list[str] = []
    for path in paths:
        data, before = read_file(path), len(sequences)
        for place, sequence in (
            _in_midi(path, data, notes) if is_midi(data) else _in_text(path, data)
        ):
            sequences.append(sequence)
            places.append(place)
            if (count := count + len(sequence)) > MOST_TOKENS:
                raise _too_many(path)
        if len(sequences) == before:
            raise CommandError(f"{path} has no notes")
    return Tunes(sequences, places, tuple(notes))


def typed(words: str, place: str) -> Tunes:
    return Tunes([list(map(_token_of, _WORD.findall(words)))], [place])


def _token_of(word: str) -> Token:
    whole = _WHOLE.fullmatch(word.replace("\u2212", "-"))
    return int(whole[1]) if whole else unicodedata.normalize("NFC", word)


def _too_many(path: Path) -> CommandError:
    return CommandError(f"{path} brings the tunes over the limit of {MOST_TOKENS:,} tokens")


def _in_text(path: Path, data: bytes) -> Iterator[tuple[str, list[Token]]]:
    foreign.refuse_known_bytes(path, data)
    text = as_text(path, data)
    if "\0" in text:
        raise CommandError(f"{path} is not a MIDI file, or text with a sequence on each line")
    if len(text.split(None, MOST_TOKENS)) > MOST_TOKENS or text.count(",") > 4 * MOST_TOKENS:
        raise _too_many(path)
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r"[\u200b\ufeff]|(^|\s)#(\s.*|$)|^\s*(#|//|```).*", "", line)
        if indexed := _COLL.fullmatch(line):
            line = indexed[1]
        words = (word.strip('"[]') for word in _WORD.findall(line))
        if sequence := [_token_of(word) for word in words if word]:
            yield f"{path}, line {number}", sequence


def _in_midi(path: Path, data: bytes, notes: list[str]) -> Iterator[tuple[str, list[Token]]]:
    """Its melody."""
    if len(data) > LARGEST_MIDI_FILE:
        raise CommandError(f"{path} is over the limit of 1 MB for a MIDI file")
    try:
        file = mido.MidiFile(file=io.BytesIO(data[data.index(b"MThd") :]), clip=True)
    except Exception as error:  # mido raises many kinds, and not all are its own
        raise CommandError(
            f"{path} is a damaged MIDI file: {str(error) or 'it is cut short'}"
        ) from None
    if file.ticks_per_beat <= 0:
        raise CommandError(f"{path} is timed in seconds (SMPTE), and not in beats")
    notation = firmware("in_time.notation")
    voices = {
        (number, channel): played
        for number, track in enumerate(file.tracks, 1)
        for channel, played in sorted(_notes_in(track).items())
    }
    tuned = {key: played for key, played in voices.items() if key[1] != _DRUMS} or voices
    if not tuned:
        return
    # Of the voices that are not sparse, the melody is the highest.
    onsets = {key: len({start for start, _, _ in played}) for key, played in tuned.items()}
    busy = [key for key in tuned if 3 * onsets[key] >= max(onsets.values())]
    number, channel = max(busy, key=lambda key: fmean(pitch for _, _, pitch in tuned[key]))
    place = f"{path}, track {number}, channel {channel + 1}"
    if len(voices) > 1:
        notes.append(f"{place} is taken as the melody, and the other parts are left out")
    scale, played = notation.BEAT * notation.FINE / file.ticks_per_beat, tuned[number, channel]
    tokens = notation.tokens_of([(round(a * scale), round(b * scale), n) for a, b, n in played])
    if lost := len(played) - sum(map(notation.is_note, tokens)):
        notes.append(f"{path}: of notes that start together, the highest is kept ({lost} are not)")
    yield place, tokens


def _notes_in(track: mido.MidiTrack) -> dict[int, list[list[int]]]:
    """By channel: each note's start, end and pitch."""
    now, channels = 0, defaultdict(list)
    sounding: dict[tuple[int, int], list[list[int]]] = defaultdict(list)
    for message in track:
        now += message.time
        if message.type == "note_on" and message.velocity:
            channels[message.channel].append(note := [now, now, message.note])
            sounding[message.channel, message.note].append(note)
        elif message.type in ("note_on", "note_off") and sounding[message.channel, message.note]:
            sounding[message.channel, message.note].pop(0)[1] = now
    for note in (note for held in sounding.values() for note in held):
        note[1] = now
    return channels


def midi_bytes(tokens: Sequence[Token], tempo: float) -> bytes:
    """`tempo` is in beats a minute."""
    notation = firmware("in_time.notation")
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo))])
    length, silence = notation.FIRST_LENGTH, 0
    for token in tokens:
        length = notation.length_in(token) or length
        if notation.is_note(token):
            track.append(mido.Message("note_on", note=token, velocity=_VELOCITY, time=silence))
            track.append(mido.Message("note_off", note=token, time=length * _TICKS_A_CLOCK))
            silence = 0
        elif token == notation.REST:
            silence += length * _TICKS_A_CLOCK
    file = mido.MidiFile(type=0, ticks_per_beat=notation.BEAT * _TICKS_A_CLOCK, tracks=[track])
    file.save(file=(data := io.BytesIO()))
    return data.getvalue()
