"""Explorers: interactive figures with controls. Each copies the network that it is passed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
