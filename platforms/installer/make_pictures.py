"""Remake the installer's icon and its side picture from the window's icon."""

from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtGui import QGuiApplication, QIcon

from bpviz.gui.theme import ASSETS

HERE = Path(__file__).parent
SIDE = 328, 628  # twice NSIS's size, for dense screens

app = QGuiApplication(["pictures", "-platform", "offscreen"])
icon = ImageQt.fromqpixmap(QIcon(str(ASSETS / "icon.svg")).pixmap(256)).convert("RGBA")
icon.save(HERE / "bpviz.ico", sizes=[(size, size) for size in (16, 24, 32, 48, 64, 256)])
side = Image.new("RGB", SIDE, icon.getpixel((128, 4))[:3])
side.paste(icon, ((SIDE[0] - icon.width) // 2, 110), icon)
side.quantize(256).save(HERE / "side.bmp")
