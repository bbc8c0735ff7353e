"""The subcommands that need the rules or the store: a file for each, and a few for what they share.
They parse arguments and print. The work itself belongs in the other packages.
"""
