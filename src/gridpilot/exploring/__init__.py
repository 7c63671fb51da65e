"""Finding the way without a map: to a goal, through a whole place, or to race."""
