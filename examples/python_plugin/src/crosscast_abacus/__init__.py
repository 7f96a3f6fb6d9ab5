"""Holds libcrosscast_abacus.so, which Crosscast finds without importing this package."""
