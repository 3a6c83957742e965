"""A balance study in words, tables and plots."""
