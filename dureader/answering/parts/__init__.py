"""Answers that one quote cannot give: several parts, and what code works out from them."""
