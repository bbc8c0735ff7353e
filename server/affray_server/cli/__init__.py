"""The subcommands that need the rules or the store."""
