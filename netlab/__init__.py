"""Social network analysis for teaching and research. The public names are in `__init__.pyi`."""

import lazy_loader

from netlab import ipython_extension

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

ipython_extension.load_in_notebook()
