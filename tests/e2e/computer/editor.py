"""An editor of Documents/todo.txt with one awkward manner, which its argument names."""

import sys
import tkinter as tk
from pathlib import Path

manner = sys.argv[1]
document = Path.home() / "Documents/todo.txt"
if manner == "exit":
    sys.exit("the licence file is missing")

root = tk.Tk(className="Editor")
root.title("main")
text = tk.Text(root)
text.insert("end", document.read_text())
text.pack()
text.focus_set()


def preamble(window_type):
    root.withdraw()
    window = tk.Toplevel(root, class_="Editor")
    window.title(window_type)
    window.attributes("-type", window_type)

    def finish(_=None):
        window.destroy()
        root.deiconify()

    window.bind("<Return>", finish)
    return finish


def save_later(_, pending=[]):  # noqa: B006 - the one timer lives here
    while pending:
        root.after_cancel(pending.pop())
    pending.append(root.after(3300, lambda: document.write_text(text.get("1.0", "end"))))


if manner == "timer":
    text.bind("<Key>", save_later)
elif manner == "quits":
    text.bind("<Return>", lambda _: root.destroy())
elif manner == "greedy":
    text.bind("<Return>", lambda _: [b"x" * 2**24 for _ in range(256)])
elif manner == "splash":
    root.after(1500, preamble("splash"))
elif manner == "dialog":
    preamble("dialog")
root.mainloop()
