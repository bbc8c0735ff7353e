"""What any table can be told, whatever its game. `moves` decides a message, and `menu` lists the commands.

Nothing here does I/O.
"""
