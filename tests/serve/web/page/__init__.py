"""A package, so that its tests share one browser and close it after the last of them."""
