"""Ma, Guo and Wang's attention SRU: a task's remaining time from the shop's state."""
