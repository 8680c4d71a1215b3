"""The search: what a soak fights next. `learner` hands out the battles that `schedule` shares among three parts.

grid      refines the twelve cells: `tuning` gives each a tuner, whose centre races the elite
styles    fills the style map: MAP-Elites through pyribs
holes     breeds `counters` to the strong elites, with which `league` starts the next epoch
"""
