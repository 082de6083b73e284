"""For `solara run app/app.py --no-check-version`. `wolfmesa app` has more options."""

from wolfmesa.dashboard.site import Layout, Page, prepare
from wolfmesa.dashboard.startup import Startup

__all__ = ["Layout", "Page"]

prepare(Startup())
