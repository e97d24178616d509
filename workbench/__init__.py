"""ACT-R Workbench from Python: run and train models, simulate participants, and fit to people.

Examples
--------
>>> import workbench
>>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
>>> run.summary.greedy.rules
('retrieving', 'lexeme-retrieved', 'finished')
"""

import lazy_loader

from workbench.compiled import remove_stale_modules

remove_stale_modules()

# Each name in __init__.pyi is imported on first use, so that a command loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
