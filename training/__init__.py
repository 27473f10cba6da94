"""Trains and scores relume's models. See README.md beside this file."""
