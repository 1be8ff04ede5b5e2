"""The desktop window. This is the only package that knows Qt."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
os.environ["QT_API"] = "pyside6"
