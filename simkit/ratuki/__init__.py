"""Ratuki: a real-time race to build and take stacks of 1 to 5."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
