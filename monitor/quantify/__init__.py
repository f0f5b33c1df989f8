"""The mathematics: arrays in, arrays out. No I/O and no clock."""
