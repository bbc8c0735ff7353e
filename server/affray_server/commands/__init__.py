"""What any table can be told, whatever its game, with no I/O.
`moves` decides a message, `menu` lists the commands, and each other file holds a group of them.
"""
