"""The instrument: controls, MIDI, screen and storage around a nisps.Mapper."""
