"""The full-screen mode.

Its widgets are app, command_bar, input_line, page and replay; preview is what the command bar says of a line.
The other modules draw a view as Rich renderables, from the parts in styled.
"""
