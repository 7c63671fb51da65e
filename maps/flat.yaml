# A flat of 10 x 7 m. The start is in the living room, and the goal in the study.
image: flat.png
resolution: 0.05
origin: [-0.5, -0.5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
gridpilot: '{"start": [115, 62], "goals": [[39, 170]]}'
