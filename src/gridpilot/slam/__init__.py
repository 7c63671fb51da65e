"""Building a map from scans."""
