"""The search: what a soak fights next. `learner` hands out the battles that `schedule` shares among three parts.

grid      refines the twelve cells, by an evolution `strategy` for each and one `mutator`
styles    fills the style map: MAP-Elites through pyribs
league    breeds `counters`, and ends an epoch that has stopped paying
"""
