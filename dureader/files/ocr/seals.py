"""Lifts red seals off a picture of a page, since OCR cannot read the text under them."""

import numpy as np

_SMALLEST, _LARGEST = 0.08, 0.7
"""A seal's size, as a share of the picture's shorter side and of its longer one."""


def without_seals(picture: np.ndarray) -> tuple[np.ndarray, bool]:
    """An RGB picture in grey, and whether it had a seal. Red text outside a seal stays.

    A seal is known by its rim: a large red outline that holds little ink.
    """
    import cv2

    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    red = picture[..., 0]
    is_red = cv2.subtract(red, picture[..., 1:].max(axis=2)) > 35
    if not is_red.any():
        return grey, False
    reach = max(min(grey.shape) // 200, 3)  # Bridges the strokes that cross a rim.
    joined = cv2.dilate(is_red.astype(np.uint8), np.ones((reach, reach), np.uint8))
    _, owners, boxes, _ = cv2.connectedComponentsWithStats(joined)
    found = False
    for number, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
        short, long = sorted((width, height))
        if short < _SMALLEST * min(grey.shape) or long > min(_LARGEST * max(grey.shape), 3 * short):
            continue
        box = np.s_[top : top + height, left : left + width]
        ink = is_red[box] & (owners[box] == number)
        if 0 < ink.mean() < 0.25:
            # In the red channel a seal is nearly as light as paper, and print stays dark.
            level = max(np.percentile(red[box][ink], 35), 1)
            grey[box] = np.minimum(red[box] / level, 1) ** 2 * np.percentile(grey[box], 80)
            found = True
    return grey, found
