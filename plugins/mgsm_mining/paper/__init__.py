"""Zhang, Zhang, Lin and Jian's improved DQN: a rule from the best path between two nodes."""
