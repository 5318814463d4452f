"""Light and dark colours."""

from functools import cache
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette

from ..runner.drawing import DARK_INKS, LIGHT_INKS, Inks
from ..runner.results import COLOURS, COLOURS_ON_DARK


@cache
def _mixed(first: str, second: str, share: float) -> QColor:
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return QColor(*(round(share * own + (1 - share) * other) for own, other in pairs))


class Theme(NamedTuple):
    inks: Inks
    lines: list[str]
    panel: str
    edge: str
    accent: str
    alarm: str

    def line(self, number: int) -> QColor:
        """Past the end of the palette, its colours come again in a paler shade."""
        lap, index = divmod(number, len(self.lines))
        return self.faded(self.lines[index], 0.62 if lap % 2 else 1)

    def faded(self, colour: str | QColor, strength: float) -> QColor:
        """Mixed with the background, as opaque lines are drawn much faster than transparent ones."""
        return _mixed(QColor(colour).name(), self.inks.paper, strength)

    def palette(self) -> QPalette:
        palette, role = QPalette(QColor(self.panel), QColor(self.panel)), QPalette.ColorRole
        for colour, roles in (
            (self.inks.paper, (role.Base, role.HighlightedText, role.ToolTipBase)),
            (self.panel, (role.AlternateBase,)),
            (self.inks.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
            (self.inks.faint, (role.PlaceholderText,)),
            (self.accent, (role.Highlight, role.Accent, role.Link)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in (role.Text, role.WindowText, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, self.faded(self.inks.faint, 0.6))
        return palette

    def style_sheet(self) -> str:
        paper, text, faint, tint = self.inks.paper, self.inks.text, self.inks.faint, self.faded(self.accent, 0.2).name()
        return f"""
            QToolBar {{ border: 0; border-bottom: 1px solid {self.edge}; padding: 3px 6px; spacing: 2px; }}
            QToolBar::separator {{ background: {self.edge}; width: 1px; margin: 5px 6px; }}
            QToolButton {{ border: 0; border-radius: 4px; padding: 4px 7px; }}
            QToolButton:hover {{ background: {self.edge}; }}
            QToolButton:checked {{ background: {tint}; }}
            QMenuBar {{ border: 0; background: {self.panel}; }}
            QMenuBar::item:selected {{ background: {self.edge}; }}
            QStatusBar {{ border-top: 1px solid {self.edge}; color: {faint}; }}
            QStatusBar::item {{ border: 0; }}
            QSplitter::handle {{ background: {self.edge}; }}
            QLineEdit {{ border: 1px solid {self.edge}; border-radius: 4px; padding: 2px 4px; background: {paper}; }}
            QLineEdit:focus {{ border-color: {self.accent}; }}
            QTreeView, QListView, QTableView, QScrollArea, QGraphicsView {{ border: 0; outline: 0; }}
            QTreeView, QListView {{ background: {self.panel}; }}
            QTreeView, QListView, QTableView {{ selection-background-color: {tint}; selection-color: {text}; }}
            QListView::item {{ padding-left: 5px; }}
            QHeaderView::section {{ background: {paper}; color: {faint}; border: 0; padding: 3px 4px;
                                    border-bottom: 1px solid {self.edge}; }}
            QTabWidget::pane {{ border: 0; }}
            QTabBar::tab {{ padding: 5px 12px; color: {faint}; border-bottom: 2px solid transparent; }}
            QTabBar::tab:selected {{ color: {text}; border-bottom-color: {self.accent}; }}
            QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {self.edge}; }}
            QSlider::sub-page:horizontal {{ border-radius: 2px; background: {self.accent}; }}
            QSlider::handle:horizontal {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {self.accent}; }}
            QSlider::handle:horizontal:focus {{ background: {text}; }}
            QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{ border: 1px solid {faint}; }}
            QProgressBar {{ border: 0; border-radius: 2px; background: {self.edge}; max-height: 4px; }}
            QProgressBar::chunk {{ border-radius: 2px; background: {self.accent}; }}
            QScrollBar {{ background: transparent; }}
            QScrollBar:vertical {{ width: 9px; }}
            QScrollBar:horizontal {{ height: 9px; }}
            QScrollBar::handle {{ background: {self.faded(faint, 0.45).name()}; border-radius: 3px; margin: 1px;
                                  min-height: 24px; min-width: 7px; }}
            QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
            QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
            #heading {{ color: {faint}; font-weight: bold; }}
            #title {{ font-weight: bold; font-size: {QGuiApplication.font().pointSize() + 2}pt; }}
            #popup {{ background: {self.panel}; border: 1px solid {self.accent}; }}
            QPlainTextEdit {{ border: 1px solid {self.edge}; border-radius: 4px; background: {paper}; }}
            QComboBox QLineEdit {{ border: 0; padding: 0; }}
            #note {{ color: {faint}; }}
            #tuned {{ color: {self.accent}; font-weight: bold; }}
            #paper {{ background: {paper}; }}
            #mistake {{ background: {self.faded(self.alarm, 0.16).name()}; padding: 7px 10px;
                        border-left: 4px solid {self.alarm}; }}
            #warning {{ color: {self.alarm}; }}
        """


LIGHT = Theme(LIGHT_INKS, COLOURS, "#F3F5F8", "#D9DFE6", "#0072B2", "#C4420A")
DARK = Theme(DARK_INKS, COLOURS_ON_DARK, "#1B222A", "#2E3843", "#56B4E9", "#FF8A5C")


def theme_for(dark: bool | None) -> Theme:
    """With None, the one that matches the desktop."""
    if dark is None:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return DARK if dark else LIGHT
