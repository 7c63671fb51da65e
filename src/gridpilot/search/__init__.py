"""Searches on a grid."""
