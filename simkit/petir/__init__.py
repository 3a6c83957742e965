"""Petir: a trick-taking game in which lightning strikes the card closest to a moving disc."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
