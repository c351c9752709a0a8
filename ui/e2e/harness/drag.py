"""Offers a file to drag from the screen's corner, as a file manager would."""

import pathlib
import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, GLib, Gtk


def report_acceptance(context):
    if not context.get_selected_action():
        return GLib.SOURCE_CONTINUE
    print("accepted", flush=True)
    return GLib.SOURCE_REMOVE


uri = pathlib.Path(sys.argv[1]).as_uri()
window = Gtk.Window(type=Gtk.WindowType.POPUP, default_width=60, default_height=60)
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
window.connect("map-event", lambda *_: print("ready", flush=True))
window.connect("drag-begin", lambda _, context: GLib.timeout_add(20, report_acceptance, context))
window.connect("drag-data-get", lambda _, __, data, *rest: data.set_uris([uri]))
window.connect("drag-end", Gtk.main_quit)
window.move(0, 0)
window.show()
Gtk.main()
