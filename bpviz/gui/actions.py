"""Every command, as data: its id, its menu, its text, its keys and what it does."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QComboBox,
    QMainWindow,
    QMenu,
    QTabBar,
    QWidget,
)

from bpviz.errors import InputError
from bpviz.gui import capture, recording
from bpviz.gui.appearance import THEMES, Appearance
from bpviz.gui.dialogs import help_pages
from bpviz.gui.dialogs.changed_file import look_for_rows
from bpviz.gui.dialogs.numpy_script import show_as_numpy
from bpviz.gui.dialogs.worksheets import WorksheetDialog
from bpviz.gui.file_commands import FileCommands
from bpviz.gui.menus import Command, Entry, Menus, Submenu
from bpviz.gui.panels import PANELS
from bpviz.gui.panels.network import NetworkPanel
from bpviz.gui.panels.stepper import StepperPanel
from bpviz.gui.widgets.basics import one_line, tip
from bpviz.gui.widgets.tables import Cells
from bpviz.gui.workspace import Workspace
from bpviz.jobs.optimizing.search import why_unsearchable
from bpviz.teaching.lessons import LESSON, titles
from bpviz.training.presets import PRESETS
from bpviz.workbench.bench import Workbench
from bpviz.workbench.layers import edited_layers
from bpviz.workbench.state import View

_MOST_OFFERS = 10
_FOLDED_SECTIONS = "Textbooks", "With your own files"  # so that Examples fits a projector's screen


class Actions(Menus):
    def __init__(
        self,
        window: QMainWindow,
        bench: Workbench,
        workspace: Workspace,
        files: FileCommands,
        appearance: Appearance,
    ) -> None:
        super().__init__(window, bench)
        self.window, self.workspace, self.files = window, workspace, files
        self.appearance = appearance
        self._shown: object = None
        self._led: object = None
        self.examples = self._examples()
        menus = {
            "&File": self._file(),
            "&Edit": self._edit(),
            "&Train": self._train(),
            "&View": self._view(),
            "&Help": self._help(),
        }
        for title, entries in menus.items():
            self._fill(window.menuBar().addMenu(title), entries)
        themes = QActionGroup(self)
        for name in THEMES:
            action = themes.addAction(self.named[f"theme_{name}"])
            action.setCheckable(True)
            action.setChecked(name == appearance.theme)

    def _file(self) -> list[Entry]:
        files, window = self.files, self.window

        def pictures(save: Callable) -> Callable[[], list[Entry]]:
            return lambda: [
                Command(panel.title, partial(save, panel)) for panel in self.workspace.in_sight()
            ]

        def unsaved_work() -> list[Entry]:
            offers = [Command(text, act) for text, act in files.recoverable()]
            if not offers:
                return []
            return [
                *offers[:_MOST_OFFERS],
                None,
                Command("See all, or discard…", files.show_unsaved),
            ]

        return [
            Command("Open…", files.ask_open, "Ctrl+O", id="open"),
            Submenu(
                "Open recent",
                lambda: [Command(text, act) for text, act in files.recent()],
                id="open_recent",
            ),
            Submenu("Recover unsaved work", unsaved_work, id="recover"),
            self.examples,
            Command("Type a table…", files.type_table, "Ctrl+N", id="type_table"),
            Command(
                "Use this network on other data…",
                files.ask_data_for_network,
                id="use_on_other_data",
            ),
            Command("Look for new rows…", partial(look_for_rows, window, self.bench), id="update"),
            None,
            Command("Save", files.save, "Ctrl+S", id="save"),
            Command("Save as…", files.save_as, "Ctrl+Shift+S", id="save_as"),
            None,
            Command("Export the network…", files.export, "Ctrl+E", id="export"),
            Command("Show as NumPy…", partial(show_as_numpy, window, self.bench), id="numpy"),
            Command("Predict a file…", files.predict, id="predict"),
            Command("Save the forecast…", files.save_forecast, id="save_forecast"),
            Command("Save out-of-fold predictions…", files.save_out_of_fold, id="save_out_of_fold"),
            Command("Save a report…", files.report, id="save_report"),
            Command(
                "Make worksheets…",
                lambda: WorksheetDialog(window, self.bench).open(),
                id="worksheets",
            ),
            Command("Save the curves as CSV…", files.save_curves, id="save_curves"),
            Submenu("Save a picture of", pictures(capture.ask_save_picture), id="save_picture"),
            Submenu("Copy a picture of", pictures(capture.copy_picture), id="copy_picture"),
            Command(
                "Save the run as a GIF…",
                lambda: recording.ask_save_animation(self.workspace),
                id="save_gif",
            ),
            None,
            Command("Quit", window.close, "Ctrl+Q", id="quit"),
        ]

    def _edit(self) -> list[Entry]:
        bench = self.bench

        def edit_layers(action: str) -> None:
            architecture = bench.state.run.problem.architecture
            if action == "insert" or architecture.hidden:
                count = len(architecture.hidden)
                position = count - 1 if action == "remove" else count
                bench.editor.change(**edited_layers(architecture, action, position))

        def choose_inputs() -> None:
            network = self.workspace.bring_forward(NetworkPanel.id)
            assert isinstance(network, NetworkPanel)
            network.choose_inputs()

        return [
            Command("Undo", bench.playground.undo, "Ctrl+Z", id="undo"),
            Command("Redo", bench.editor.redo, "Ctrl+Shift+Z; Ctrl+Y", id="redo"),
            None,
            Command("Paste cells as new data, or a set-up", self.files.paste, "Ctrl+V", id="paste"),
            Command("Copy the set-up", self.files.teaching.copy_setup, "Ctrl+U", id="copy_setup"),
            Command(
                "Copy a picture of the front panel",
                lambda: capture.copy_picture(self.workspace.front()),
                "Ctrl+Shift+C",
                id="copy_front_picture",
            ),
            None,
            Command(
                "Change the data in the playground",
                partial(self.workspace.bring_forward, "playground"),
                "Ctrl+D",
                id="playground",
            ),
            Command("Switch inputs on and off…", choose_inputs, "Ctrl+I", id="inputs"),
            Command("Add a hidden layer", partial(edit_layers, "insert"), "Ctrl+L", id="add_layer"),
            Command(
                "Remove the last hidden layer",
                partial(edit_layers, "remove"),
                "Ctrl+Shift+L",
                id="remove_layer",
            ),
        ]

    def _train(self) -> list[Entry]:
        playback, editor, state = self.bench.playback, self.bench.editor, self.bench.state

        def step(direction: int, otherwise: Callable[[], None]) -> None:
            if not self.workspace.front().step(direction):
                otherwise()

        fitter, show = self.bench.fitter, self.workspace.bring_forward

        def best_fit() -> None:
            fitter.toggle()
            show("search")

        def best_inputs() -> None:
            if reason := why_unsearchable(state.run.dataset.encoder):
                raise InputError(reason)
            show("best inputs")

        def cross_validate() -> None:
            fitter.cross_validate()
            show("results")

        def your_turn() -> None:
            if isinstance(stepper := show(StepperPanel.id), StepperPanel):
                stepper.turn.toggle()

        return [
            Command("Train or pause", playback.toggle, "Space; F5", id="train"),
            Command(
                "Step",
                partial(step, 1, playback.step_update),
                "Right; PgDown",
                id="step",
            ),
            Command("Step one epoch", playback.step_epoch, "Shift+Right", id="step_epoch"),
            Command(
                "Step back",
                partial(step, -1, playback.step_back),
                "Left; PgUp",
                id="step_back",
            ),
            Command("Your turn, or leave it", your_turn, "Ctrl+T", id="your_turn"),
            Command("Replay", playback.toggle_replay, "Ctrl+P", id="replay"),
            Command("Go to the best epoch", playback.seek_best, "Ctrl+B", id="seek_best"),
            None,
            Command("Reset", editor.reset, "Ctrl+R", id="reset"),
            Command(
                "Reset with a new seed",
                editor.reset_with_new_seed,
                "Ctrl+Shift+R",
                id="reset_new_seed",
            ),
            None,
            Command("Best fit, or stop it", best_fit, "Ctrl+F", id="best_fit"),
            Command("Distil the committee", fitter.distil, id="distil"),
            Command("Cross-validate", cross_validate, "Ctrl+K", id="cross_validate"),
            Command("Sweep…", partial(show, "sweep"), id="sweep"),
            Command("Find the best inputs…", best_inputs, id="best_inputs"),
            None,
            Command(
                "Pace the run to be watched", lambda: playback.set_speed(None), id="auto_speed"
            ),
            Command(
                "Train at full speed",
                lambda: playback.set_speed(float("inf")),
                "Ctrl+M",
                id="full_speed",
            ),
            Command(
                "Do what the status line offers",
                lambda: state.status.action and state.status.action[1](),
                "Ctrl+Return",
                id="accept_offer",
            ),
        ]

    def _view(self) -> list[Entry]:
        appearance = self.appearance
        panels = [
            Command(
                kind.title,
                partial(self.workspace.bring_forward, kind.id),
                f"Ctrl+{number}" if number < 10 else "",
                id=f"show_{kind.id}",
            )
            for number, kind in enumerate(PANELS, 1)
        ]
        return [
            *panels,
            None,
            *(
                Command(
                    f"{name.capitalize()} theme",
                    partial(appearance.choose_theme, name),
                    id=f"theme_{name}",
                )
                for name in THEMES
            ),
            None,
            Command(
                "Presentation mode",
                lambda: appearance.present(not appearance.presenting),
                "F11",
                id="present",
            ),
            Command("Clear the selection, or stop presenting", self._escape, "Esc", id="escape"),
            Command("Reset layout", self.workspace.reset_layout, id="reset_layout"),
        ]

    def _help(self) -> list[Entry]:
        return [
            Command("Manual", lambda: help_pages.show_manual(self.window), "F1", id="manual"),
            Command(
                "Keyboard shortcuts",
                lambda: help_pages.show_shortcuts(self.window, self.shortcuts()),
                "Ctrl+/",
                id="shortcuts",
            ),
            Command("About bpviz", lambda: help_pages.show_about(self.window), id="about"),
        ]

    def _lessons(self) -> QMenu:
        menu, player, teaching = (
            QMenu("Lessons", self.window),
            self.bench.lessons,
            self.files.teaching,
        )
        ready = (
            Command(title, partial(teaching.open_lesson, LESSON + name), id=f"lesson_{name}")
            for name, title in titles().items()
        )
        others = [
            Command("Open a lesson…", teaching.ask_open_lesson, id="open_lesson"),
            Command("Record a lesson…", teaching.record_lesson, id="record_lesson"),
            Command("Edit this lesson", teaching.edit_lesson, id="edit_lesson"),
            None,
            Command("Next in the lesson", player.forward, "PgDown; Right", id="lesson_forward"),
            Command("Back in the lesson", player.back, "PgUp; Left", id="lesson_back"),
            Command(
                "Present the lesson",
                partial(self.appearance.present, True),
                "F5",
                id="lesson_present",
            ),
            Command("Close the lesson", player.close, id="close_lesson"),
        ]
        self._fill(menu, [*ready, None, *others])
        return menu

    def _examples(self) -> QMenu:
        menu = place = QMenu("Examples", self.window, toolTipsVisible=True)
        self._fill(menu, [self._lessons()])
        section = ""
        for name, preset in PRESETS.items():
            if preset.section != section and preset.section in _FOLDED_SECTIONS:
                if place is menu:
                    menu.addSeparator()
                place = QMenu(section := preset.section, self.window, toolTipsVisible=True)
                self._fill(menu, [place])
            elif preset.section != section:
                place = menu
                menu.addSeparator()
                menu.addAction((section := preset.section).upper()).setEnabled(False)
            command = Command(
                preset.title if preset.example else f"{preset.title}…",
                partial(self.files.open_preset, name),
                id=f"example_{name}",
            )
            self._add(place, command).setToolTip(tip(preset.watch))
        return menu

    def _escape(self) -> None:
        self.workspace.setFocus()
        self.bench.select(None) if self.bench.state.selection else self.appearance.present(False)

    def share_keys(self, _: QWidget | None, focused: QWidget | None) -> None:
        """Leave Space, the arrows and Paste to a focused widget that has a use for them. A lesson
        takes the clicker's keys, and the arrows too while it leads."""
        taken: set[str] = set()
        if isinstance(focused, QAbstractButton | QComboBox):
            taken = {"Space"}
        elif isinstance(focused, QAbstractItemView | QAbstractSlider | QTabBar):
            taken = {"Left", "Right", "Shift+Right", "PgUp", "PgDown"}
        if isinstance(focused, Cells) and focused.paste:
            taken.add("Ctrl+V")
        player = self.bench.lessons
        lessons = {"PgUp", "PgDown"} if player.lesson else set()
        lessons |= {"Left", "Right"} - taken if player.leading else set()
        # One button of a clicker sends F5 and Esc in turn, to start and end the show.
        lessons |= {"F5"} if player.leading and not self.appearance.presenting else set()
        for action, keys in self._keys.items():
            if action in (self.named[f"lesson_{name}"] for name in ("forward", "back", "present")):
                wanted = [key for key in keys if key.toString() in lessons]
            else:
                wanted = [key for key in keys if key.toString() not in taken | lessons]
            if wanted != action.shortcuts():
                action.setShortcuts(wanted)

    def show_view(self, view: View) -> None:
        player = self.bench.lessons
        if self._led != (
            led := (player.lesson is not None, player.leading, self.appearance.presenting)
        ):
            self._led = led
            self.share_keys(None, self.window.focusWidget())
            for name in (
                "edit_lesson",
                "lesson_forward",
                "lesson_back",
                "lesson_present",
                "close_lesson",
            ):
                self.named[name].setEnabled(led[0])
        texts = {
            "undo": self.bench.playground.undo_text,
            "redo": self.bench.editor.history.redo_text,
        }
        if self._shown != texts:
            self._shown = texts
            for command_id, text in texts.items():
                action = self.named[command_id]
                words = one_line(f"{self._texts[action]} {text}")
                action.setText("&" + words[:60].replace("&", "&&"))
                action.setEnabled(bool(text))
