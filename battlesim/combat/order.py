"""The order of one instant, as kernel priorities. A status or a unit adds its own rank to its band."""

from typing import Final

BAND: Final = 1 << 40

OPENING: Final = -2 * BAND
TIME_LIMIT: Final = -BAND
SPELLS: Final = 0
# Ticks sort before expiries, so a poison's last tick lands on the instant it ends.
TICKS: Final = BAND
EXPIRIES: Final = 2 * BAND
WINDUPS: Final = 3 * BAND
TURNS: Final = 4 * BAND
