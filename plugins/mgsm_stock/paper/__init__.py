"""Li and Pan's decision process for car parts, its exact optimum, and the agents they compare."""
