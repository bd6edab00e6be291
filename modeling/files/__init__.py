"""Files, as people have them, to tables of reviews, menus, scores, grades and votes.

`archives` unpacks an upload. `delimited`, `records` and `workbooks` turn each file into sheets of
text columns, which `fields` recognises by name and `mapping` by shape.
"""
