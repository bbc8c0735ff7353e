"""The terminal client. It draws what the server sends, and knows no rule.

The modules, by what they serve:

    the command   main, join
    a line        routing, completion, session; errands, past and helping for the client's own commands
    in words      phrases, offers, boards, escapes
    line modes    lines, keyboard, voices, telling
    full screen   screen/
    on disk       seats, witness, files
"""
