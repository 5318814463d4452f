"""The look that all of the scope's pyqtgraph plots share."""

from typing import Any

import pyqtgraph as pg

from ...theme import Theme


def plain_plot(plot: pg.PlotWidget) -> Any:
    """Take away pyqtgraph's own menu and buttons, and add a grid."""
    item: Any = plot.getPlotItem()
    plot.setViewportUpdateMode(plot.ViewportUpdateMode.FullViewportUpdate)
    item.setMenuEnabled(False)
    item.hideButtons()
    item.showGrid(True, True, 0.16)
    for side in ("left", "bottom"):
        item.getAxis(side).setStyle(maxTickLevel=0, tickLength=0)
        item.getAxis(side).enableAutoSIPrefix(False)
    return item


def settle_transforms(plot: pg.PlotWidget) -> None:
    """Left until the painting, this would ask for a second one."""
    assert plot.sceneObj is not None
    plot.sceneObj.prepareForPaint()


def colour_plot(plot: pg.PlotWidget, theme: Theme) -> None:
    plot.setBackground(theme.inks.paper)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(theme.edge)
        axis.setTickPen(theme.inks.faint)
        axis.setTextPen(theme.inks.faint)
