# The flat as it really is: its walls are a little off, its furniture has moved, and there are chairs.
image: flat_lived_in.png
resolution: 0.01
origin: [-0.5, -0.5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
gridpilot: '{"start": [579, 310], "goals": [[199, 850]]}'
