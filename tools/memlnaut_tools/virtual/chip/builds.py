"""What differs between the official MicroPython builds that the firmware runs on."""


class Build:
    def __init__(self, name: str, title: str, chip: str, gpio_count: int, blocks: int) -> None:
        self.name = name
        self.machine = f"{title} with {chip.upper()}"
        self.chip = chip
        self.gpio_count = gpio_count
        self.flash_blocks = blocks
        self.cpu_hz = 125_000_000 if chip == "rp2040" else 150_000_000
        wide = gpio_count == 48
        self.first_adc, self.adc_count = (40, 8) if wide else (26, 4)
        self.led = 25
        # What a peripheral takes when its pins are not given: (tx, rx), and (sck, mosi, miso).
        self.uart_pins = ((16, 17) if wide else (0, 1), (4, 5))
        self.spi_pins = ((18, 19, 16), (10, 11, 8))


BUILDS = {
    build.name: build
    for build in (
        Build("WEACTSTUDIO_RP2350B_CORE", "WeAct Studio RP2350B Core", "rp2350", 48, 3584),
        Build("RPI_PICO", "Raspberry Pi Pico", "rp2040", 30, 352),
        Build("RPI_PICO2", "Raspberry Pi Pico2", "rp2350", 30, 768),
    )
}
