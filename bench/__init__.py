"""Benchmarks and estimates."""
