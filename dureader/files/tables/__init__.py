"""The one reading of a table's grid, which every format shares.

`splitting` finds the tables that a grid holds. `labelling` then rewrites each with the merged
cells that its layout implies, so that a cell's labels are simply the cells that reach into its
row and the head above its column.
"""
