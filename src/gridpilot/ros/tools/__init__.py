"""Programs that operate the nodes: the client, doctor, demo and launch support."""
