"""The editor for one setting, made from its declaration."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from bpviz import settings
from bpviz.gui.widgets.basics import Choice, tip
from bpviz.settings import Settings, as_text

# These take more than their list of words, so they are typed.
_TYPED = ("sentinels",)
_LONGEST_TEXT = 2000


class SettingField:
    """An automatic value shows what it resolved to. Emptying a field makes it automatic again."""

    def __init__(
        self,
        name: str,
        changed: Callable[[str, Any], object],
        options: Sequence[tuple[str, Any]] | None = None,
    ) -> None:
        self.name, self._changed, self._text = name, changed, ""
        self.options = options
        if options is None and settings.is_switch(name):
            self.options = [("yes", True), ("no", False)]
        elif options is None and settings.choices(name) and name not in _TYPED:
            self.options = [(word, word) for word in settings.choices(name)]
        self.widget: QWidget
        if self.options is None:
            self.widget = line = QLineEdit()
            line.editingFinished.connect(self._typed)
            line.returnPressed.connect(line.clearFocus)
        else:
            self.widget = choice = Choice(name, lambda: changed(name, choice.value), 4)
        self.widget.setAccessibleName(settings.label(name))
        self.widget.setToolTip(tip(settings.description(name).replace("`", "")))

    def _text_of(self, value: Any) -> str:
        if value is None:
            return ""
        if (self.name, value) == ("batch_size", 0):
            return "all"
        return as_text(value)

    def show(self, asked: Settings, resolved: Any) -> None:
        given = getattr(asked, self.name) if self.name in asked.model_fields_set else None
        default = Settings.model_fields[self.name].default
        automatic = self._text_of(resolved)
        if isinstance(self.widget, Choice):
            given = given[0] if isinstance(given, tuple) and len(given) == 1 else given
            options = list(self.options or ())
            if default in (None, ()):
                options.insert(
                    0, (f"auto: {automatic}" if given is None and automatic else "auto", None)
                )
            elif given is None:
                given = default
            if given not in [value for _, value in options]:
                options.append((as_text(given), given))
            self.widget.offer(options, given)
        elif isinstance(self.widget, QLineEdit) and not self.widget.isModified():
            self._text = self._text_of(given)[:_LONGEST_TEXT]
            self.widget.setText(self._text)
            self.widget.setCursorPosition(0)
            self.widget.setPlaceholderText(
                f"auto: {automatic}" if default is None and automatic else automatic
            )

    def _typed(self) -> None:
        assert isinstance(self.widget, QLineEdit)
        self.widget.setModified(False)
        if (text := self.widget.text().strip()) != self._text:
            self._text = text
            self._changed(self.name, None if text.lower() in ("", "auto") else text)
