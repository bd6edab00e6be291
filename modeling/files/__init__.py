"""Files, as people have them, to tables of reviews, menus, scores, grades and votes.

`archives` unpacks an upload. `delimited`, `records` and `workbooks` turn each file into sheets of
text, whose `columns` are kept on disk. `shapes` says what a column holds, and `fields` what its
name hints at. `isolation` runs it all in a process of its own, where a file could do harm.
"""
