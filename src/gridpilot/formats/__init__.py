"""Reading and writing maps, one module per format."""
