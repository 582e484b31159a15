"""A simulated year of watching. Run it with ``python -m benchmarks.year``."""
