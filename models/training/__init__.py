"""Trains and exports Hoverprint's networks. docs/training.md has the commands."""
