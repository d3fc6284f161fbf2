"""From files to windows, in five steps.

1. `manifest` and `folders` list the recordings, as an `Entry` each.
2. `formats` opens a file as a `Log`, through `tables`, `arrays` or `instruments`.
3. `recordings` chooses its channels, and `aligning` puts them on one steady clock.
4. `survey` makes the recordings agree in labels, channels, units and rate, and orders them in time.
5. `spans` places the windows, and `cutting` copies them.
"""
