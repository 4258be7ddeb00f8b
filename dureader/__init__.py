"""Chinese multi-document reading comprehension."""
