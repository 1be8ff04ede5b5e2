"""The editor for one setting, made from its declaration."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from bpviz import settings
from bpviz.gui.widgets.basics import Choice, tip
from bpviz.network.activations import ACTIVATIONS
from bpviz.network.losses import LOSSES
from bpviz.settings import Settings, as_text
from bpviz.training.optimizers import OPTIMIZERS

# These take more than their list of words, so they are typed.
_TYPED = ("sentinels",)
_LONGEST_TEXT = 2000
_RECORDS: dict[str, Mapping[str, Any]] = {
    "activation": ACTIVATIONS,
    "output_activation": ACTIVATIONS,
    "loss": LOSSES,
    "optimizer": OPTIMIZERS,
}


def _plain(name: str, value: Any) -> str:
    """A value in plain words, from its record or from the setting's declaration."""
    if name in _RECORDS:
        words = value if isinstance(value, tuple) else (value,)
        return ", ".join(_RECORDS[name][word].title for word in words) or "none"
    return settings.plain(name).choices.get(text := as_text(value), text)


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
            self.options = [(_plain(name, word), word) for word in settings.choices(name)]
        self.widget: QWidget
        if self.options is None:
            self.widget = line = QLineEdit()
            line.editingFinished.connect(self._typed)
            line.returnPressed.connect(line.clearFocus)
        else:
            self.widget = choice = Choice(name, lambda: changed(name, choice.value), 4)
        self.widget.setAccessibleName(settings.title(name))
        self.widget.setToolTip(tip(settings.description(name).replace("`", "")))

    def _text_of(self, value: Any) -> str:
        if value is None:
            return ""
        if (self.name, value) == ("batch_size", 0):
            return "all"
        return _plain(self.name, value)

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
                options.append((self._text_of(given), given))
            self.widget.offer(options, given)
        elif isinstance(self.widget, QLineEdit) and not self.widget.isModified():
            self._text = self._text_of(given)[:_LONGEST_TEXT]
            self.widget.setText(self._text)
            self.widget.setCursorPosition(0)
            self.widget.setPlaceholderText(
                f"auto: {automatic}" if default is None and automatic else automatic
            )

    def width_needed(self) -> int:
        """To show the whole of the present value."""
        if isinstance(self.widget, QLineEdit):
            text, trim = self.widget.text() or self.widget.placeholderText(), 22
        else:
            text, trim = self.widget.property("currentText"), 36
        return self.widget.fontMetrics().horizontalAdvance(text) + trim

    def _typed(self) -> None:
        assert isinstance(self.widget, QLineEdit)
        self.widget.setModified(False)
        if (text := self.widget.text().strip()) != self._text:
            self._text = text
            self._changed(self.name, None if text.lower() in ("", "auto") else text)
