"""Networks, losses, training and export.

Shapes use one legend: N rows (a passage beside its question), P passage words, Q question words,
L the words of either, H a hidden width, B questions.
"""

from dureader.cpu import before_paddle

before_paddle()
