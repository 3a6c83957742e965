"""Tournament simulation and strategy analytics for card, dice and board games.

`__init__.pyi` lists the public names. Each is imported on first use, so `simkit --help` is fast.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
