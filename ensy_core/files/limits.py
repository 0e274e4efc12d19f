"""How much a file may hold."""

from dataclasses import dataclass, replace

from ensy_core.base.errors import EnsyError
from ensy_core.base.settings import upload_megabytes

LONGEST_LINE = 1_000_000  # characters: over twice what the most dimensions take at full precision


@dataclass(frozen=True)
class Limits:
    size: int  # bytes, after decompression
    rows: int
    numbers: int  # rows x dimensions
    remedy: str
    dimensions: int = 16_384

    def check(
        self, name: str, *, size: int = 0, rows: int = 0, dimensions: int = 0, numbers: int = 0
    ) -> None:
        for found, most, what in (
            (size, self.size, "bytes when unpacked"),
            (rows, self.rows, "rows"),
            (dimensions, self.dimensions, "dimensions"),
            (numbers or rows * dimensions, self.numbers, "numbers, or as much text"),
        ):
            if found > most:
                raise EnsyError(f"{name} holds more than the limit of {most:,} {what}. {self.remedy}")


# The largest files in common use are GloVe 840B (5.6 GB) and Google News (3 million x 300).
OWN_FILES = Limits(8_000_000_000, 5_000_000, 1_200_000_000, "Cut it down to the part that you need.")
VISITORS = Limits(  # GloVe 6B 100d just fits
    400_000_000,
    500_000,
    41_000_000,
    "Cut it down on your machine: ensy convert FILE --first 50000 --out few.npz",
)


def upload_limits() -> Limits:
    """Where uploads are small, so is what they may unpack to. Real vectors shrink to no less than this."""
    sent = upload_megabytes() * 10**6
    return replace(VISITORS, size=min(VISITORS.size, 5 * sent), numbers=min(VISITORS.numbers, sent // 2))
