"""The alert rules. They take arrays with an entry per day, and read neither store nor clock.

A rule is a file with its constants at the top and a function that returns `Verdicts`. To add one,
write that file, name the rule in `config.Rule`, call it from `rules.py`, and word it in
`alerts/wording/`. `episodes.py`, `baseline.py` and `together.py` are shared by the rules.
"""
